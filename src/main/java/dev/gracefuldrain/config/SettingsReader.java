package dev.gracefuldrain.config;

import dev.gracefuldrain.spec.AlarmTags;
import dev.gracefuldrain.spec.AwsValues;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.LifecycleActionResult;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads an entry over the defaults: maps merge, and all else replaces. A mistake is reported where it was typed. */
record SettingsReader(Value entry, Value defaults) {

    /** The defaults alone may have an empty list of steps, but a mistake in them is one even while every entry overrides it. */
    static void checkDefaults(Value defaults) {
        defaults.allow(Keys.SETTINGS);
        new SettingsReader(defaults, defaults).read(false);
    }

    static Map<String, String> tags(Value tags) {
        Map<String, String> read = new TreeMap<>();
        tags.entries()
                .forEach((key, value) -> value.check(
                                () -> AwsValues.tag(key, value.textOr("secret").orElse("")))
                        .ifPresent(text -> read.put(key, text)));
        return read;
    }

    static Optional<String> alarmTopic(Value topic) {
        return topic.as(AwsValues::alarmTopic, "arn:aws:sns:secret:000000000000:secret");
    }

    Settings read() {
        return read(true);
    }

    private Settings read(boolean needsSteps) {
        Mode mode = get("mode").choice(Mode.class, Keys::inCamelCase).orElse(Mode.ENFORCE);
        if (needsSteps
                && mode != Mode.OFF
                && !get("steps").isBlank()
                && get("steps").items().isEmpty()) {
            get("steps").report("is empty: list what to drain, like [nginx], or remove it to use auto");
        }
        Map<String, String> tags = tags(defaults.get("tags"));
        tags.putAll(tags(entry.get("tags")));
        get("tags").check(() -> AwsValues.tags(tags));
        return new Settings(
                spec(),
                role(),
                mode,
                get("onMissing").choice(OnMissing.class, Keys::inCamelCase).orElse(OnMissing.FAIL),
                tags,
                alarmTopic(get("alarmTopic")),
                alarmTags(get("alarmTags")),
                get("scriptLogs").flag().orElse(true),
                get("allowQuiet").flag().orElse(false),
                get("accept").items().stream()
                        .flatMap(item ->
                                item.required("deploy-policy").as(name -> Check.findingName("accept", name)).stream())
                        .toList(),
                entry.secret() || defaults.secret());
    }

    private Optional<DrainSpec> spec() {
        List<DrainStep> steps = get("steps").isBlank()
                ? List.of(DrainStep.auto())
                : get("steps").items().stream()
                        .flatMap(step -> StepReader.read(step).stream())
                        .toList();
        List<String> after = get("after").items().stream()
                .flatMap(line -> line.textOr(StepReader.SECRET_LINE).stream())
                .toList();
        List<String> ignore = get("ignore").texts("celery beat");
        Duration timeout = get("timeout").duration().orElse(Timing.DEFAULT_TIMEOUT);
        Optional<Duration> heartbeat = get("heartbeatTimeout").duration();
        Duration afterTimeout = get("afterTimeout").duration().orElse(Timing.DEFAULT_AFTER_TIMEOUT);
        LifecycleActionResult result = get("lifecycleActionResult")
                .choice(LifecycleActionResult.class, Enum::name)
                .orElse(LifecycleActionResult.CONTINUE);
        boolean spot = get("drainOnSpotInterruption").flag().orElse(false);
        return entry.check(
                        () -> Timing.of(timeout, heartbeat, after.isEmpty() ? Duration.ZERO : afterTimeout), this::get)
                .filter(timing -> !steps.isEmpty())
                .flatMap(timing ->
                        entry.check(() -> new DrainSpec(steps, after, timing, result, spot, ignore), this::get));
    }

    /** {@code false} takes back a role that the defaults give. */
    private Optional<String> role() {
        Value role = get("attachPolicyToRole");
        return role.as(AwsValues::roleName).filter(name -> !name.equalsIgnoreCase("false"));
    }

    private static List<String> alarmTags(Value list) {
        List<String> keys = list.texts("team");
        return list.check(() -> AlarmTags.keys(keys)).orElse(List.of());
    }

    private Value get(String key) {
        return entry.get(key).or(defaults.get(key));
    }
}
