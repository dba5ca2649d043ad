package dev.gracefuldrain.codegen;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.StepType;
import dev.gracefuldrain.spec.Timing;
import java.util.List;
import java.util.stream.Stream;

/** One environment's settings, as the JSON at the head of its script. Each step and each of the user's lines has a line. */
final class ScriptSettings {
    private static final String SETTINGS = """
            {
            "version": "%s", "entry": "%s",
            "timeout": %s, "last_call": %s, "after_timeout": %s, "heartbeat_interval": %s, "spot_slack": %s, "result": "%s",
            "steps": [%s],
            "ignore": [%s],
            "after": [%s]
            }""";

    private ScriptSettings() {}

    static String of(ScriptProgram program, DrainSpec spec, List<DrainStep> steps) {
        Timing timing = spec.timing();
        return SETTINGS.formatted(
                ScriptProgram.version(),
                program.entry(),
                timing.timeout().toSeconds(),
                Timing.LAST_CALL.toSeconds(),
                timing.afterTimeout().toSeconds(),
                timing.heartbeatInterval().toSeconds(),
                Limits.SPOT_SLACK.toSeconds(),
                spec.result(),
                lines(steps.stream().map(ScriptSettings::step)),
                lines(spec.ignore().stream().map(ScriptSettings::text)),
                lines(spec.after().stream().map(ScriptSettings::text)));
    }

    private static String lines(Stream<String> values) {
        return values.map(value -> "\n  " + value).collect(joining(","));
    }

    private static String step(DrainStep step) {
        return StepType.of(step).options().stream()
                .flatMap(option ->
                        option.textIn(step).map(value -> ", \"" + option.key() + "\": " + text(value)).stream())
                .collect(joining("", "{\"type\": \"" + step.type() + "\"", "}"));
    }

    /** SSM reads two opening braces as a parameter wherever they stand. */
    private static String text(String value) {
        return JsonText.of(value).replaceAll("\\{(?=\\{)", "\\\\u007b");
    }
}
