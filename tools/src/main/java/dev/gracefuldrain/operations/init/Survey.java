package dev.gracefuldrain.operations.init;

import com.google.common.collect.Streams;
import dev.gracefuldrain.codegen.Account;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What {@code init} found in an account.
 *
 * @param candidates Beanstalk environments first, each kind by name
 * @param whyNoPolicy set where our policy must not be attached before someone has looked
 * @param warnings about the account as a whole, as sentences
 */
public record Survey(Account account, List<Candidate> candidates, Optional<String> whyNoPolicy, List<String> warnings) {
    public Survey {
        candidates = List.copyOf(candidates);
        warnings = List.copyOf(warnings);
    }

    public List<Candidate> added() {
        return candidates.stream().filter(each -> each.leftOut().isEmpty()).toList();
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
