package dev.gracefuldrain.operations.init;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Streams;
import dev.gracefuldrain.codegen.Account;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What {@code init} found in an account.
 *
 * @param candidates Beanstalk environments first, each kind by name
 * @param whyNoPolicy set where our policy must not be attached before someone has looked
 * @param warnings about the account as a whole, as sentences
 */
public record Survey(Account account, List<Candidate> candidates, Optional<String> whyNoPolicy, List<String> warnings) {
    /** What the instances' policy allows, and what follows from it. */
    public static final List<String> RIGHTS = List.of(
            "take commands from Systems Manager. Whoever has ssm:SendCommand or ssm:StartSession is then root on every instance with the role, enrolled or not",
            "write the drain script's log",
            "heartbeat and complete the lifecycle actions of the groups that are enrolled with the role");

    public Survey {
        candidates = List.copyOf(candidates);
        warnings = List.copyOf(warnings);
    }

    /** Returns the warning for a stack whose hooks are in the account. */
    public static String deployedAlready(String stack) {
        return "Stack " + stack
                + " is deployed already, and this file in the place of its own would remove its hooks. Copy the entries that you want into its own file.";
    }

    public List<Candidate> added() {
        return candidates.stream().filter(each -> each.leftOut().isEmpty()).toList();
    }

    /** The roles that {@code pulumi up} will give {@link #RIGHTS}, each with the names of its environments. */
    public Map<String, List<String>> rolesThatGainRights() {
        return added().stream()
                .filter(each -> each.role().isPresent() && whyNoPolicy.isEmpty())
                .collect(groupingBy(
                        each -> each.role().orElseThrow(),
                        TreeMap::new,
                        Collectors.mapping(each -> each.ref().name(), Collectors.toList())));
    }

    public List<Candidate> leftOut() {
        return candidates.stream().filter(each -> each.leftOut().isPresent()).toList();
    }

    /** This survey with only the first so many added, and a warning that says why. */
    Survey keepingFirst(int count, String limit) {
        List<Candidate> all = added();
        Stream<Candidate> rest = all.stream()
                .skip(count)
                .map(each -> Candidate.leftOut(each.ref(), "does not fit in this stack: put it in a second one"));
        String warning = "Only " + count + " of " + all.size() + " fit in one stack. With all of them: " + limit + ".";
        return new Survey(
                account,
                Streams.concat(all.stream().limit(count), leftOut().stream(), rest)
                        .toList(),
                whyNoPolicy,
                Stream.concat(warnings.stream(), Stream.of(warning)).toList());
    }
}
