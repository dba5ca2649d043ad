package dev.gracefuldrain.spec;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The tags that go with an environment's alerts as SNS message attributes, within SNS's rules. */
public final class AlarmTags {
    private static final String KEY = "alarmTags";

    /** Every alert has these attributes. */
    private static final Set<String> OWN = Set.of("stack", "environment", "outcome");

    /** SNS drops a message with more than ten attributes on its way to an SQS queue with raw delivery. */
    private static final int MOST = 10 - OWN.size();

    /** They are in the dispatcher's settings, and a function's variables hold 4 KB in all. */
    private static final int MOST_BYTES = 1_000;

    /** What Lambda counts for a character outside ASCII, which the settings hold as an escape. */
    private static final int ESCAPED_BYTES = 7;

    private AlarmTags() {}

    /** Returns each of these tag keys once, and refuses one that cannot name an attribute. */
    public static List<String> keys(List<String> keys) {
        List<String> distinct = keys.stream().distinct().toList();
        if (distinct.size() > MOST) {
            throw new InvalidValueException(
                    KEY,
                    Integer.toString(distinct.size()),
                    "tags are too many: keep to " + MOST + ". Each alert has stack, environment and outcome too, and"
                            + " SNS can drop a message with more than 10 attributes");
        }
        for (String key : distinct) {
            Text.matching(
                    KEY,
                    key,
                    "(?i)(?!aws\\.|amazon\\.|\\.|.*\\.\\.)[\\w.-]{1,128}(?<!\\.)",
                    "cannot name an SNS attribute: pick a tag whose key has only letters, digits, _ - and single"
                            + " inner dots, and does not start with AWS. or Amazon.");
            if (OWN.contains(key)) {
                throw new InvalidValueException(KEY, key, "is an attribute of every alert already: remove it");
            }
        }
        return distinct;
    }

    /** Returns the attributes. A tag that is absent or empty gives none, since SNS refuses an empty value. */
    public static Map<String, String> attributes(List<String> keys, Map<String, String> tags) {
        Map<String, String> picked = new TreeMap<>(tags);
        picked.entrySet()
                .removeIf(tag -> !keys.contains(tag.getKey()) || tag.getValue().isBlank());
        int bytes = picked.entrySet().stream()
                .flatMapToInt(tag -> (tag.getKey() + tag.getValue()).chars())
                .map(unit -> unit < 128 ? 1 : ESCAPED_BYTES)
                .sum();
        if (bytes > MOST_BYTES) {
            throw new InvalidValueException(
                    KEY,
                    String.join(",", picked.keySet()),
                    "take " + bytes + " bytes with their values, and there is room for " + MOST_BYTES
                            + ": pick fewer tags, or shorten them");
        }
        return picked;
    }
}
