package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.ServedEnvironment;
import dev.gracefuldrain.contract.StoredSettings;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.GroupRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes the {@link StoredSettings} that a dispatcher is deployed with. */
public final class DispatcherSettings {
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
            Optional<String> libraryDocument,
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
        return JsonText.of(new StoredSettings(
                        layout.scope(),
                        Optional.of(account.id()),
                        Optional.of(layout.project()),
                        Optional.of(layout.stack()),
                        Optional.of(alarmTopic),
                        Optional.of(layout.scriptLogGroup()),
                        environments.stream().map(DispatcherSettings::entry).toList())
                .toJson());
    }

    public static ServedEnvironment entry(Served served) {
        DrainSpec spec = served.spec();
        return new ServedEnvironment(
                served.key(),
                served.hook(),
                served.document(),
                served.libraryDocument(),
                served.group(),
                served.ref().beanstalkEnvironment(),
                Optional.of(served.hooked() ? "enforce" : "observe"),
                spec.timing().timeout(),
                spec.timing().grace(),
                spec.timing().heartbeatTimeout(),
                spec.result().name(),
                // A spot drain needs no hook, so it would signal an environment that is only observed.
                served.hooked() && spec.drainOnSpotInterruption(),
                served.hooked() && served.ref().beanstalk(),
                served.scriptLogs(),
                served.allowQuiet(),
                served.accept(),
                served.alarmTopic(),
                served.alarmAttributes());
    }
}
