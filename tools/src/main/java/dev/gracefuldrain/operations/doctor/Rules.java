package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.eventbridge.model.Rule;
import software.amazon.awssdk.services.eventbridge.model.Target;

/** The default bus's rules and their targets, each read once. */
final class Rules {
    private final Supplier<Reading<Map<String, Rule>>> all;
    private final Once<String, Reading<List<Target>>> targets;

    Rules(Aws aws) {
        all = Suppliers.memoize(() -> aws.rules("").map(Rules::byName));
        // A rule has at most five targets, so there is one page.
        targets = new Once<>(rule -> Reading.of(
                "events:ListTargetsByRule",
                () -> aws.events()
                        .listTargetsByRule(request -> request.rule(rule))
                        .targets()));
    }

    /** By name. */
    Reading<Map<String, Rule>> all() {
        return all.get();
    }

    Reading<List<Target>> targets(String rule) {
        return targets.get(rule);
    }

    static boolean enabled(Rule rule) {
        return Strings.nullToEmpty(rule.stateAsString()).startsWith("ENABLED");
    }

    private static Map<String, Rule> byName(List<Rule> rules) {
        return rules.stream()
                .collect(Collectors.toMap(Rule::name, rule -> rule, (first, later) -> later, TreeMap::new));
    }
}
