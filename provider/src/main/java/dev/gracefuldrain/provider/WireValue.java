package dev.gracefuldrain.provider;

import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.pulumi.core.internal.Constants;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A value from the engine, taken out of the maps that mark it as a secret or an output. */
record WireValue(Value value, Origin origin) {
    private static final Value NONE = Value.getDefaultInstance();

    static WireValue open(Value given) {
        Struct map = given.getStructValue();
        String mark = map.getFieldsOrDefault(Constants.SpecialSigKey, NONE).getStringValue();
        boolean isSecret = mark.equals(Constants.SpecialSecretSig);
        if (!isSecret && !mark.equals(Constants.SpecialOutputSig)) {
            return new WireValue(
                    given, new Origin(!given.getStringValue().equals(Constants.UnknownValue), false, Set.of()));
        }
        Origin own = new Origin(
                isSecret || map.containsFields(Constants.SecretValueName),
                isSecret || map.getFieldsOrDefault(Constants.SecretName, NONE).getBoolValue(),
                map.getFieldsOrDefault(Constants.DependenciesName, NONE).getListValue().getValuesList().stream()
                        .map(Value::getStringValue)
                        .collect(Collectors.toSet()));
        WireValue inner = open(map.getFieldsOrDefault(Constants.SecretValueName, NONE));
        return new WireValue(inner.value, own.and(inner.origin));
    }

    /** Returns the dependencies of every output in this value, at any depth. */
    static Set<String> dependenciesIn(Value given) {
        WireValue wire = open(given);
        Set<String> all = new HashSet<>(wire.origin.dependencies());
        Stream.concat(
                        wire.value.getListValue().getValuesList().stream(),
                        wire.value.getStructValue().getFieldsMap().values().stream())
                .forEach(inner -> all.addAll(dependenciesIn(inner)));
        return all;
    }
}
