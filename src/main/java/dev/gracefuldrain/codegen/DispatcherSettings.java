package dev.gracefuldrain.codegen;

import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.GroupRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The settings that a dispatcher is deployed with, as JSON. The commands read them too, when they have no config. */
public final class DispatcherSettings {
    /** Where a shared dispatcher's settings are in its layer. */
    public static final String PATH_IN_LAYER = "graceful-drain/settings.json";

    /** Fields may be added under one version. It goes up only when an older reader would misread the settings. */
    public static final int VERSION = 1;

    private DispatcherSettings() {}

    /**
     * One environment that a dispatcher serves.
     *
     * @param group the group that the stack was deployed to
     * @param hooked false while the environment is only observed
     * @param alarmTopic its own topic, if it has one
     */
    public record Served(
            String key,
            String hook,
            String document,
            GroupRef ref,
            String group,
            DrainSpec spec,
            boolean hooked,
            boolean scriptLogs,
            boolean allowQuiet,
            List<String> accept,
            Optional<String> alarmTopic,
            Map<String, String> alarmAttributes) {}

    public static String of(Account account, Layout layout, String alarmTopic, List<Served> environments) {
        return JsonText.of(Map.of(
                "version",
                VERSION,
                "account",
                account.id(),
                "project",
                layout.project(),
                "stack",
                layout.stack(),
                "scope",
                layout.scope(),
                "alarmTopic",
                alarmTopic,
                "outputLogGroup",
                layout.scriptLogGroup(),
                "environments",
                environments.stream().map(DispatcherSettings::entry).toList()));
    }

    private static Map<String, Object> entry(Served served) {
        DrainSpec spec = served.spec();
        Map<String, Object> entry = new HashMap<>();
        entry.put("key", served.key());
        entry.put("hook", served.hook());
        entry.put("document", served.document());
        entry.put("group", served.group());
        served.ref().beanstalkEnvironment().ifPresent(name -> entry.put("beanstalkEnvironment", name));
        entry.put("mode", served.hooked() ? "enforce" : "observe");
        entry.put("timeoutSeconds", spec.timing().timeout().toSeconds());
        entry.put("graceSeconds", spec.timing().grace().toSeconds());
        entry.put("heartbeatTimeoutSeconds", spec.timing().heartbeatTimeout().toSeconds());
        entry.put("result", spec.result());
        // A spot drain needs no hook, so it would signal an environment that is only observed.
        entry.put("spot", served.hooked() && spec.drainOnSpotInterruption());
        entry.put("repair", served.hooked() && served.ref().beanstalk());
        entry.put("scriptLogs", served.scriptLogs());
        if (served.allowQuiet()) {
            entry.put("allowQuiet", true);
        }
        if (!served.accept().isEmpty()) {
            entry.put("accept", served.accept());
        }
        served.alarmTopic().ifPresent(topic -> entry.put("alarmTopic", topic));
        if (!served.alarmAttributes().isEmpty()) {
            entry.put("alarmAttributes", served.alarmAttributes());
        }
        return entry;
    }
}
