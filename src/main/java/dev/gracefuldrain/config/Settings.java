package dev.gracefuldrain.config;

import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.StepType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All of an environment's keys but its target, with the defaults applied.
 *
 * @param spec empty only where the mode is off
 * @param secret whether the stack file encrypts any of it
 */
public record Settings(
        Optional<DrainSpec> spec,
        Optional<String> role,
        Mode mode,
        OnMissing onMissing,
        Map<String, String> tags,
        Optional<String> alarmTopic,
        List<String> alarmTags,
        boolean scriptLogs,
        boolean allowQuiet,
        List<String> accept,
        boolean secret) {
    public Settings {
        tags = Map.copyOf(tags);
        alarmTags = List.copyOf(alarmTags);
        accept = List.copyOf(accept);
    }

    /** Whether a step has a line that the stack file encrypts, for which the commands have only a stand-in. */
    public boolean hasEncryptedStep() {
        return spec.stream()
                .flatMap(known -> known.steps().stream())
                .flatMap(step -> StepType.of(step).options().stream().flatMap(option -> option.textIn(step).stream()))
                .anyMatch(StepReader.SECRET_LINE::equals);
    }
}
