package dev.gracefuldrain.spec;

import java.util.Optional;

/**
 * Stops Docker containers with no kill timer and no restart. A container must match every option that is given.
 *
 * @param service a Compose service
 * @param label {@code KEY} or {@code KEY=VALUE}
 * @param signal in place of the container's own stop signal, or the one that is known to be safe for its program
 */
@StepDescription(
        type = "docker",
        example = "{type: docker, service: worker}",
        quiet = "the stop signal, with no restart and no kill",
        idle = "the container's work has ended",
        atDeadline = "the signal, if not yet sent")
public record DockerStep(
        Optional<String> name,
        Optional<String> service,
        Optional<String> label,
        Optional<Signal> signal,
        boolean optional)
        implements DrainStep {
    private static final String NAME = "[a-zA-Z0-9][\\w.-]*";

    public DockerStep {
        name.ifPresent(text -> Text.matching(
                "name", text, NAME, "is not a container's name: write it as docker ps shows it, with no pattern"));
        service.ifPresent(text -> Text.matching(
                "service", text, "[\\w.-]+", "is not a Compose service's name: write it as in the Compose file"));
        label.ifPresent(text -> Text.matching(
                "label", text, "[^=\\s\\p{Cc}]+(=\\P{Cc}*)?", "is not a label: write KEY or KEY=VALUE, on one line"));
        signal.ifPresent(Signal::requireReal);
    }

    /** Returns a copy of this step for the container of this name alone. */
    public DockerStep withName(String other) {
        return new DockerStep(Optional.of(other), service, label, signal, optional);
    }

    /** Returns a copy of this step for the containers of this Compose service alone. */
    public DockerStep withService(String other) {
        return new DockerStep(name, Optional.of(other), label, signal, optional);
    }

    /** Returns a copy of this step for the containers with this label alone: {@code KEY} or {@code KEY=VALUE}. */
    public DockerStep withLabel(String other) {
        return new DockerStep(name, service, Optional.of(other), signal, optional);
    }

    /** Returns a copy of this step that sends this signal. */
    public DockerStep withSignal(Signal other) {
        return new DockerStep(name, service, label, Optional.of(other), optional);
    }

    @Override
    public DockerStep asOptional() {
        return new DockerStep(name, service, label, signal, true);
    }
}
