package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.YamlText;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One kind of work that a probe found in an environment. It has either a step that covers it, or the two ways out.
 *
 * @param coveredBy the type of that step
 * @param plan what a drain would do with it, in the script's words
 * @param addStep a step that would cover it, as YAML
 * @param ignore a pattern that would leave it alone, as YAML
 */
public record Work(
        String name,
        Optional<String> coveredBy,
        Optional<String> plan,
        Optional<String> addStep,
        Optional<String> ignore,
        List<String> instances) {
    private static final Pattern LINE = Pattern.compile("(?m)^probe work (?<name>.+?): (?:"
            + "covered by step \\d+ \\((?<type>\\w+)\\)(?:; pid \\d+)?(?:; (?<plan>.+))?"
            + "|uncovered; add (?<step>.+?); or ignore (?<ignore>.+))$");

    /** Left out, so that equal work on two instances is one. */
    private static final Pattern PID = Pattern.compile("pid \\d+ \\((.+?)\\)|,? \\(?pid \\d+\\)?");

    public Work {
        instances = List.copyOf(instances);
    }

    /** Each kind in a probe's output once, with no instance. */
    static List<Work> in(String output) {
        Matcher line = LINE.matcher(output);
        return line.results()
                .map(found -> new Work(
                        line.group("name"),
                        Optional.ofNullable(line.group("type")),
                        Optional.ofNullable(line.group("plan")).map(Work::withoutPids),
                        Optional.ofNullable(line.group("step")),
                        Optional.ofNullable(line.group("ignore")).map(YamlText::scalar),
                        List.of()))
                .distinct()
                .toList();
    }

    static String withoutPids(String text) {
        return PID.matcher(text).replaceAll("$1");
    }

    /** Returns a copy of this work that was found on these instances. */
    public Work on(List<String> others) {
        return new Work(name, coveredBy, plan, addStep, ignore, others);
    }

    /** Like {@code puma (auto)} or {@code Sidekiq (uncovered)}. */
    public String brief() {
        return name + " (" + coveredBy.orElse("uncovered") + ")";
    }
}
