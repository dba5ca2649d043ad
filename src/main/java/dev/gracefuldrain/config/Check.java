package dev.gracefuldrain.config;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What {@code doctor} looks at. A finding is named for its check, and for a part of it where the check has several. */
public enum Check {
    CONFIG,
    GROUP,
    HOOK,
    RULE,
    TARGET,
    DISPATCHER,
    DOCUMENT("quiet"),
    INSTANCES("none", "platform"),
    INSTANCE_ROLE("heartbeats", "logs", "kmsKey"),
    DISPATCHER_ROLE("kmsKey"),
    RETAIN,
    OTHER_HOOK,
    OTHER_RULE,
    STRAY_HOOK,
    WARM_POOL,
    SCALING_POLICY,
    SPOT("drainOnSpotInterruption", "CapacityRebalance"),
    DEPLOY_POLICY,
    SQSD("steps", "ErrorVisibilityTimeout", "MaxRetries", "InactivityTimeout", "VisibilityTimeout"),
    PROBE,
    NOT_ENROLLED;

    /** The part of any check that is about a call which failed. */
    public static final String UNREAD = "unread";

    private final ImmutableList<String> parts;

    Check(String... parts) {
        this.parts = ImmutableList.<String>builder().add(parts).add(UNREAD).build();
    }

    /** Returns what a user accepts as {@code CHECK} or {@code CHECK:PART}, in its own spelling. */
    public static String findingName(String key, String typed) {
        List<String> words = Splitter.on(':').limit(2).trimResults().splitToList(typed);
        Map<String, Check> checks = Maps.uniqueIndex(List.of(values()), Check::toString);
        Check known = Objects.requireNonNull(checks.get(spelling(words.get(0), checks.keySet())
                .orElseThrow(() -> new InvalidValueException(
                        key, typed, "is not a check: " + Suggestion.forWord(words.get(0), checks.keySet())))));
        if (words.size() == 1) {
            return known.toString();
        }
        return known.finding(spelling(words.get(1), known.parts)
                .or(() -> Optional.of(words.get(1))
                        .filter(part -> known.hasOpenParts() && part.matches("[\\w./-]{1,255}")))
                .orElseThrow(() -> new InvalidValueException(
                        key,
                        typed,
                        "is not a finding of " + known + ": "
                                + (known.hasOpenParts()
                                        ? "copy its name from doctor's output"
                                        : Suggestion.forWord(words.get(1), known.parts)))));
    }

    /** Returns the name of the finding about this part. */
    public String finding(String part) {
        return this + ":" + part;
    }

    /** Its parts are named for what it has found, such as another tool's hook. */
    private boolean hasOpenParts() {
        return this == OTHER_HOOK || this == OTHER_RULE || this == PROBE;
    }

    private static Optional<String> spelling(String word, Collection<String> allowed) {
        return allowed.stream()
                .filter(each -> Suggestion.fold(each).equals(Suggestion.fold(word)))
                .findFirst();
    }

    /** As users read and type it. */
    @Override
    public String toString() {
        return Ascii.toLowerCase(name()).replace('_', '-');
    }
}
