package dev.gracefuldrain.contract;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a drain's last line says it waited for: {@code Waited 41 s for sidekiq (3 jobs), backup.} */
public record Waited(long seconds, List<Work> work) {
    private static final Pattern SENTENCE =
            Pattern.compile("Waited (\\d{1,9}) s(?:, and saw no work in flight| for (.+?))\\.(?: Left running: .*)?$");
    private static final Pattern WORK = Pattern.compile("(.+?)(?: \\((\\d{1,9}) (job|request)s?\\))?(?:, |$)");

    /** One program that was busy. Both counts are 0 where it does not show them. */
    public record Work(String name, long jobs, long requests) {}

    /** Returns nothing for a drain that never ran, or whose version did not say. */
    public static Optional<Waited> in(String detail) {
        Matcher sentence = SENTENCE.matcher(detail);
        if (!sentence.find()) {
            return Optional.empty();
        }
        List<Work> work = WORK.matcher(Objects.requireNonNullElse(sentence.group(2), ""))
                .results()
                .map(one -> new Work(one.group(1), count(one, "job"), count(one, "request")))
                .toList();
        return Optional.of(new Waited(Long.parseLong(sentence.group(1)), work));
    }

    private static long count(MatchResult work, String unit) {
        return unit.equals(work.group(3)) ? Long.parseLong(work.group(2)) : 0;
    }
}
