package dev.gracefuldrain.operations.report;

import com.google.common.base.Ascii;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Why Auto Scaling took an instance out. AWS gives only prose, so the first phrase that is found decides. */
public enum Cause {
    // These two come first, since their prose holds names that the user has chosen.
    SCALE_IN("(triggered|executed) policy|predictive scaling"),
    SCHEDULE("scheduled action"),
    SPOT("spot instance interruption|rebalance recommendation"),
    /** It had stopped before Auto Scaling noticed, so no drain could have run. */
    ALREADY_GONE("has been terminated or stopped"),
    HEALTH_CHECK("health.check"),
    REFRESH("instance refresh|maximum lifetime|instance lifetime"),
    /** A person or a tool asked, as Beanstalk does in a deploy that replaces instances. */
    REQUEST("user request"),
    OTHER("");

    @SuppressWarnings("ImmutableEnumChecker") // A Pattern is immutable.
    private final Pattern phrase;

    Cause(String phrase) {
        this.phrase = Pattern.compile(phrase, Pattern.CASE_INSENSITIVE);
    }

    static Cause of(String prose) {
        return Stream.of(values())
                .filter(cause -> cause.phrase.matcher(prose).find())
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String toString() {
        return Ascii.toLowerCase(name()).replace('_', '-');
    }
}
