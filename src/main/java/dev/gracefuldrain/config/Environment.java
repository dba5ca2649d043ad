package dev.gracefuldrain.config;

import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.Optional;

/** One entry of {@code environments}, or one that was discovered. It has either {@code existing} or {@code newGroup}. */
public record Environment(
        String key,
        Optional<String> renamedFrom,
        Optional<GroupRef> existing,
        Optional<NewGroupConfig> newGroup,
        Settings settings) {
    /** A key names a folder in {@code render}, and an argument on the command line. */
    static final String KEY = "(?!resources\\.json$)\\w[\\w.-]{0,127}";

    /** The key for a target that nobody has given one: its name, if that can be a key. */
    public static String keyFor(GroupRef ref) {
        return ref.name().matches(KEY) ? ref.name() : "_" + Layout.slug(ref.name());
    }

    /** What its resources are named for. */
    public String id() {
        return renamedFrom.orElse(key);
    }

    public boolean isOff() {
        return settings.mode() == Mode.OFF;
    }

    /** Returns how it drains. An environment that is off may have no spec, and this then throws. */
    public DrainSpec spec() {
        return settings.spec().orElseThrow();
    }

    static Environment read(String key, Value entry, Value defaults) {
        entry.allow(Keys.ENVIRONMENT);
        boolean keyIsUsable = entry.check(() -> checkKey(key)).isPresent();
        Settings settings = new SettingsReader(entry, defaults).read();
        List<String> targets =
                Keys.TARGETS.names().stream().filter(entry.json()::has).toList();
        if (targets.size() > 1) {
            entry.report("has both " + String.join(" and ", targets) + ": keep one target");
        }
        targets.forEach(target ->
                entry.get(target).required(target.equals("newGroup") ? "{launchTemplate: workers, ...}" : "shop-web"));
        Optional<GroupRef> existing = entry.get("beanstalkEnvironment")
                .as(GroupRef::ofBeanstalk)
                .or(() -> entry.get("autoScalingGroup").as(GroupRef::ofGroup));
        if (targets.isEmpty() && keyIsUsable) {
            existing = entry.check(
                    () -> GroupRef.ofBeanstalk(key),
                    ignored -> new Value(
                            entry.path() + " names no target, so its key is the environment",
                            entry.json(),
                            false,
                            entry.problems()));
        }
        Value newGroup = entry.get("newGroup");
        if (!newGroup.isBlank() && settings.mode() == Mode.OFF) {
            entry.get("mode")
                    .reject("off", "would delete the group that newGroup made: use observe, or remove the entry");
        }
        return new Environment(
                key,
                entry.get("renamedFrom").as(Environment::checkKey),
                existing,
                newGroup.isBlank() ? Optional.empty() : NewGroupConfig.read(newGroup),
                settings);
    }

    private static String checkKey(String key) {
        return Text.matching(
                "key",
                key,
                KEY,
                "cannot be a key: use up to 128 letters, digits, _ . and - (but not resources.json), and name the target inside the entry");
    }
}
