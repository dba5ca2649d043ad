package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.YamlText;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One service that a probe found in an environment, whether or not a drain would touch it.
 *
 * @param kind what the script takes it for, such as {@code work}, {@code helper} or {@code unknown}
 * @param reason why, in the script's words
 * @param addStep for an unknown service, a step that would name it, as YAML
 * @param ignore for an unknown service, a pattern that would leave it alone, as YAML
 */
public record Service(
        String name,
        String kind,
        String reason,
        Optional<String> addStep,
        Optional<String> ignore,
        List<String> instances) {
    private static final Pattern LINE =
            Pattern.compile("(?m)^probe service (?<name>[^: \n]+): (?<kind>[a-z]+); (?<reason>[^;\n]*); pid \\d+"
                    + "(?:; add (?<step>.+?); or ignore (?<ignore>.+))?$");

    public Service {
        instances = List.copyOf(instances);
    }

    /** Each service in a probe's output once, with no instance. */
    static List<Service> in(String output) {
        Matcher line = LINE.matcher(output);
        return line.results()
                .map(unused -> new Service(
                        line.group("name"),
                        line.group("kind"),
                        Work.withoutPids(line.group("reason")),
                        Optional.ofNullable(line.group("step")),
                        Optional.ofNullable(line.group("ignore")).map(YamlText::scalar),
                        List.of()))
                .distinct()
                .toList();
    }

    /** Returns a copy of this service that was found on these instances. */
    public Service on(List<String> others) {
        return new Service(name, kind, reason, addStep, ignore, others);
    }

    public boolean unknown() {
        return kind.equals("unknown");
    }
}
