package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.event.ruler.Machine;

/** Whether, at one moment, an instance that a hook held would be drained. */
record Serving(List<Thing> things) {
    private static final ObjectMapper JSON = new ObjectMapper();

    List<Thing> unservedHooks() {
        return all(Kind.HOOK)
                .filter(Thing::isManaged)
                .filter(hook -> all(Kind.TARGET).noneMatch(target -> serves(target, hook.text("name"))))
                .toList();
    }

    private boolean serves(Thing target, String hook) {
        return with(Kind.RULE, "name", target.text("rule"))
                .filter(rule -> matches(rule, hook))
                .anyMatch(rule -> with(Kind.FUNCTION, "arn", target.text("arn"))
                        .anyMatch(function -> mayCall(rule, function) && hasRights(function) && knows(function, hook)));
    }

    private boolean mayCall(Thing rule, Thing function) {
        return with(Kind.PERMISSION, "sourceArn", rule.text("arn"))
                .anyMatch(permission -> permission.text("function").equals(function.name()));
    }

    private boolean hasRights(Thing function) {
        return with(Kind.ROLE, "arn", function.text("role"))
                .anyMatch(role ->
                        with(Kind.ROLE_POLICY, "role", role.name()).findAny().isPresent());
    }

    private boolean knows(Thing function, String hook) {
        Stream<JsonNode> settings = Stream.concat(
                Stream.of(function.json().at("/environment/variables/DRAIN_SETTINGS")),
                with(Kind.LAYER, "arn", function.json().at("/layers/0").asText())
                        .map(layer -> layer.json().findPath("text")));
        return settings.flatMap(text -> Streams.stream(parse(text.asText()).path("environments")))
                .filter(entry -> entry.path("hook").asText().equals(hook))
                .anyMatch(entry -> with(
                                Kind.DOCUMENT, "name", entry.path("document").asText())
                        .findAny()
                        .isPresent());
    }

    private static boolean matches(Thing rule, String hook) {
        JsonNode event = JSON.valueToTree(Map.of(
                "source", "aws.autoscaling",
                "detail-type", "EC2 Instance-terminate Lifecycle Action",
                "detail", Map.of("LifecycleHookName", hook)));
        try {
            Machine machine = Machine.builder().build();
            machine.addRule("rule", rule.text("eventPattern"));
            return !machine.rulesForJSONEvent(event.toString()).isEmpty();
        } catch (Exception e) {
            throw new IllegalStateException("cannot match " + rule, e);
        }
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Stream<Thing> with(Kind kind, String field, String value) {
        return all(kind).filter(thing -> thing.text(field).equals(value));
    }

    private Stream<Thing> all(Kind kind) {
        return things.stream().filter(thing -> thing.kind() == kind);
    }
}
