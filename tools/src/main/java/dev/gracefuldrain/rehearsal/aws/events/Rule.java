package dev.gracefuldrain.rehearsal.aws.events;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import software.amazon.event.ruler.Machine;

/** A rule on the default bus. It may have a pattern, a schedule or both. */
public final class Rule {
    private static final int LONGEST_PATTERN = 2048;
    private static final int MOST_TARGETS = 5;
    private static final Pattern RATE =
            Pattern.compile("rate\\((1 (minute|hour|day)|([2-9]|[1-9]\\d{1,6}) (minute|hour|day)s)\\)");

    private final String name;
    private final String arn;
    private final Optional<String> pattern;
    private final Optional<String> schedule;
    private final Machine matcher = Machine.builder().build();
    private final Map<String, RuleTarget> targets = new ConcurrentHashMap<>();
    private volatile boolean enabled = true;

    Rule(String name, String arn, Optional<String> pattern, Optional<String> schedule) {
        require(name.matches("[.\\-_A-Za-z0-9]{1,64}"), "The rule name " + name + " is not valid.");
        require(pattern.isPresent() || schedule.isPresent(), "A rule needs an EventPattern or a ScheduleExpression.");
        require(
                pattern.orElse("").length() <= LONGEST_PATTERN,
                "The event pattern is over " + LONGEST_PATTERN + " characters.");
        schedule.ifPresent(
                text -> require(RATE.matcher(text).matches(), "The schedule " + text + " is not a valid rate."));
        this.name = name;
        this.arn = arn;
        this.pattern = pattern;
        this.schedule = schedule;
        if (pattern.isPresent()) {
            try {
                matcher.addRule(name, pattern.get());
            } catch (IOException e) {
                throw new AwsError("InvalidEventPatternException", "Event pattern is not valid: " + e.getMessage());
            }
        }
    }

    public String name() {
        return name;
    }

    public String arn() {
        return arn;
    }

    public Optional<String> pattern() {
        return pattern;
    }

    public Optional<String> schedule() {
        return schedule;
    }

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean on) {
        enabled = on;
    }

    /** By id. Live: a change to the map changes the rule. */
    public Map<String, RuleTarget> targets() {
        return targets;
    }

    public void putTarget(RuleTarget target) {
        require(target.id().matches("[.\\-_A-Za-z0-9]{1,64}"), "The target id " + target.id() + " is not valid.");
        require(targets.size() < MOST_TARGETS || targets.containsKey(target.id()), "A rule has at most 5 targets.");
        targets.put(target.id(), target);
    }

    /** Whether its pattern matches, enabled or not. */
    public boolean matches(JsonNode event) {
        return !matcher.rulesForJSONEvent(event).isEmpty();
    }

    private static void require(boolean valid, String otherwise) {
        if (!valid) {
            throw new AwsError("ValidationException", otherwise);
        }
    }
}
