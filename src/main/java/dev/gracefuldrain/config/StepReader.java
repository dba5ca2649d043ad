package dev.gracefuldrain.config;

import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.NginxStep;
import dev.gracefuldrain.spec.ProcessStep;
import dev.gracefuldrain.spec.Signal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads one step: its type alone, or a map of its type and options. */
final class StepReader {
    /** Stands for a shell line that the CLI cannot decrypt. */
    static final String SECRET_LINE = ": a secret line, not shown";

    private record Kind(List<String> options, Function<Value, Optional<DrainStep>> reader) {}

    private static final ImmutableMap<String, Kind> KINDS = ImmutableMap.of(
            "nginx",
                    new Kind(
                            List.of("pidFile"),
                            step -> Optional.of(
                                    new NginxStep(step.get("pidFile").text(), false))),
            "sidekiq", new Kind(List.of(), step -> Optional.of(DrainStep.sidekiq())),
            "process", new Kind(List.of("pidFile", "match", "signal"), StepReader::process),
            "systemd", new Kind(List.of("unit", "signal"), StepReader::systemd),
            "port",
                    new Kind(
                            List.of("port"),
                            step -> step.get("port")
                                    .required("{type: port, port: 8000}")
                                    .integer()
                                    .map(DrainStep::port)),
            "beanstalkWorker", new Kind(List.of("port"), StepReader::beanstalkWorker),
            "command", new Kind(List.of("quiet", "idle"), StepReader::command));

    private static final Map<String, Signal> SIGNALS =
            Arrays.stream(Signal.values()).collect(ImmutableMap.toImmutableMap(Signal::name, signal -> signal));

    private StepReader() {}

    static Optional<DrainStep> read(Value step) {
        boolean hasOptions = step.json().isObject() && !step.isEncrypted();
        Value type = hasOptions ? step.get("type") : step;
        return type.required("{type: nginx}")
                .text()
                .flatMap(word -> type.choose(word, KINDS))
                .flatMap(kind -> {
                    if (hasOptions) {
                        step.allow(Stream.concat(kind.options.stream(), Stream.of("type", "optional"))
                                .toList());
                    }
                    boolean optional = step.get("optional").flag().orElse(false);
                    return step.check(() -> kind.reader.apply(step), key -> key.equals("type") ? step : step.get(key))
                            .flatMap(read -> read)
                            .map(read -> optional ? read.asOptional() : read);
                });
    }

    private static Optional<DrainStep> process(Value step) {
        return Optional.of(
                new ProcessStep(step.get("pidFile").text(), step.get("match").text(), signal(step), false));
    }

    private static Optional<DrainStep> systemd(Value step) {
        Signal signal = signal(step);
        return step.get("unit")
                .required("{type: systemd, unit: web}")
                .text()
                .map(unit -> DrainStep.systemd(unit).withSignal(signal));
    }

    private static Optional<DrainStep> beanstalkWorker(Value step) {
        return Optional.of(new BeanstalkWorkerStep(
                step.get("port").integer().map(OptionalInt::of).orElse(OptionalInt.empty()), false));
    }

    private static Optional<DrainStep> command(Value step) {
        return Optional.of(new CommandStep(
                step.get("quiet").textOr(SECRET_LINE), step.get("idle").textOr(SECRET_LINE), false));
    }

    private static Signal signal(Value step) {
        Value signal = step.get("signal");
        return signal.text()
                .flatMap(name -> signal.choose(name.replaceFirst("(?i)^SIG", ""), SIGNALS))
                .orElse(Signal.TERM);
    }
}
