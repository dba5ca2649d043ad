package dev.gracefuldrain.operations.init;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.YamlText;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Timing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Writes a survey as a stack file for a person to read and change. */
final class StackFileText {
    /** A dispatcher for each environment costs ten resources and a rule, and some regions allow only 100 rules. */
    private static final int MOST_WITH_OWN_DISPATCHER = 50;

    /** YAML ends a comment at more characters than the line feed, and refuses some others anywhere. */
    private static final Pattern NOT_FOR_COMMENTS = Pattern.compile("[\\p{C}\\u2028\\u2029]");

    private final Survey survey;
    private final List<Candidate> added;
    private final Optional<String> usualRole;
    private final Set<String> keys = new HashSet<>();
    private final List<String> lines = new ArrayList<>();

    private StackFileText(Survey survey) {
        this.survey = survey;
        added = survey.added();
        usualRole = added.stream()
                .flatMap(candidate -> candidate.role().stream())
                .collect(groupingBy(role -> role, TreeMap::new, counting()))
                .entrySet()
                .stream()
                .filter(role -> role.getValue() > 1)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    /** Each provider setting is a full key with its value as YAML. */
    static String of(Survey survey, Map<String, String> provider) {
        StackFileText text = new StackFileText(survey);
        text.heading();
        text.add(0, "config:");
        provider.forEach((key, value) -> text.add(1, key + ": " + value));
        text.defaults();
        text.environments();
        text.leftOut();
        return String.join("\n", text.lines) + "\n";
    }

    private void heading() {
        comment(0, "Written by graceful-drain init. Its manual's docs/configuration.md describes every key.");
        survey.warnings().forEach(warning -> comment(0, warning));
        if (!survey.rolesThatGainRights().isEmpty()) {
            comment(0, "Each role that attachPolicyToRole names gains the rights to:");
            Survey.RIGHTS.forEach(right -> comment(0, "- " + right + "."));
        }
    }

    private void defaults() {
        if (added.size() > MOST_WITH_OWN_DISPATCHER) {
            add(1, "graceful-drain:dispatcher: shared");
        }
        add(0, "");
        add(1, "graceful-drain:defaults:");
        survey.whyNoPolicy().ifPresent(reason -> {
            comment(2, "attachPolicyToRole is commented out, because " + reason + ".");
            comment(
                    2,
                    "An instance whose own role has our policy stops using that configuration's rights, which stops");
            comment(
                    2,
                    "patch scans, Inventory and agent updates. Attach AmazonSSMManagedEC2InstanceDefaultPolicy to each");
            comment(2, "role first, and then remove the comment marks.");
        });
        usualRole.ifPresent(role -> role(2, role));
        comment(
                2,
                "Observing adds no hook, so instances go as before. Set enforce once `doctor --probe` finds no problem.");
        add(2, "mode: observe");
        comment(2, "An instance goes after this long, finished or not. Raise it past your longest job.");
        add(2, "timeout: " + Durations.format(Timing.DEFAULT_TIMEOUT));
    }

    private void environments() {
        add(0, "");
        comment(1, "With no steps, each instance is searched for its work when it drains.");
        add(1, "graceful-drain:environments:" + (added.isEmpty() ? " {}" : ""));
        added.forEach(this::entry);
    }

    private void entry(Candidate candidate) {
        GroupRef ref = candidate.ref();
        String key = freeKey(ref);
        candidate.notes().forEach(note -> comment(2, note));
        boolean hasUsualRole = candidate.role().equals(usualRole);
        // Pulumi rewrites the file, and keeps a comment in its place only if a key follows it.
        boolean commented = !hasUsualRole && survey.whyNoPolicy().isPresent();
        boolean namesTarget = commented || !ref.beanstalk() || !key.equals(ref.name());
        add(
                2,
                YamlText.scalar(key) + ":"
                        + (hasUsualRole && !namesTarget && candidate.timeout().isEmpty() ? " {}" : ""));
        if (!hasUsualRole) {
            candidate.role().ifPresentOrElse(role -> role(3, role), () -> add(3, "attachPolicyToRole: false"));
        }
        candidate.timeout().ifPresent(timeout -> {
            comment(3, "Its InactivityTimeout lets a job run this long.");
            add(3, "timeout: " + Durations.format(timeout));
        });
        if (namesTarget) {
            add(3, (ref.beanstalk() ? "beanstalkEnvironment: " : "autoScalingGroup: ") + YamlText.scalar(ref.name()));
        }
    }

    /** A group may have the name of an environment. Pulumi takes a map whose only key is "secure" for a secret. */
    private String freeKey(GroupRef ref) {
        String key = Environment.keyFor(ref);
        for (int number = 2; key.equals("secure") || !keys.add(key); number++) {
            key = "_" + number + "_" + Layout.slug(ref.name());
        }
        return key;
    }

    private void role(int depth, String role) {
        add(depth, (survey.whyNoPolicy().isPresent() ? "# " : "") + "attachPolicyToRole: " + YamlText.scalar(role));
    }

    private void leftOut() {
        if (!survey.leftOut().isEmpty()) {
            add(0, "");
            comment(0, "Left out:");
        }
        for (Candidate candidate : survey.leftOut()) {
            comment(
                    0,
                    "- " + candidate.ref().kind() + " "
                            + YamlText.scalar(candidate.ref().name()) + " "
                            + candidate.leftOut().orElseThrow() + ".");
        }
    }

    private void comment(int depth, String text) {
        add(depth, "# " + NOT_FOR_COMMENTS.matcher(text).replaceAll("?"));
    }

    private void add(int depth, String line) {
        lines.add("  ".repeat(depth) + line);
    }
}
