package dev.gracefuldrain;

import com.pulumi.core.Output;
import com.pulumi.core.internal.Internal;
import dev.gracefuldrain.GracefulDrainArgs.InstanceRole;
import dev.gracefuldrain.spec.AwsValues;
import dev.gracefuldrain.spec.DrainSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Waits for the outputs that resources are named for: a role's policy is named for the role, and a shared document for
 * its content. An update always knows them. A preview may not, and then shows a placeholder in the name.
 */
final class AwaitedInputs {
    static final String UNKNOWN_ROLE = "not-known-yet";
    static final List<String> UNKNOWN_LINES = List.of(": not known until the update");

    /** Policies of one name would overwrite each other, so a role has one key however it was given. */
    private final Map<String, String> keyByRoleName = new HashMap<>();

    AwaitedInputs(Collection<GracefulDrainArgs> fleet) {
        List<InstanceRole> roles =
                fleet.stream().flatMap(args -> args.role.stream()).toList();
        if (roles.stream().anyMatch(InstanceRole::awaitsKey)) {
            roles.stream()
                    .filter(role -> !role.awaitsKey())
                    .forEach(role ->
                            valueOf(role.name()).ifPresent(name -> keyByRoleName.putIfAbsent(name, role.key())));
        }
    }

    /** Returns nothing for a value that this preview does not know. */
    static <T> Optional<T> valueOf(Output<T> output) {
        return Internal.of(output).getValueOptional().join();
    }

    /** Returns these arguments with the real {@code after} lines in their spec, and with their role's key. */
    GracefulDrainArgs fillIn(GracefulDrainArgs args) {
        DrainSpec spec = args.afterOutput
                .map(lines -> args.spec.withAfter(
                        valueOf(lines).orElse(UNKNOWN_LINES), args.spec.timing().afterTimeout()))
                .orElse(args.spec);
        return new GracefulDrainArgs(args, spec, args.role.map(this::withKey));
    }

    private InstanceRole withKey(InstanceRole role) {
        if (!role.awaitsKey()) {
            return role;
        }
        String key = valueOf(role.name())
                .map(AwsValues::roleName)
                .map(name -> keyByRoleName.getOrDefault(name, name))
                .orElse(UNKNOWN_ROLE);
        return new InstanceRole(key, role.name());
    }
}
