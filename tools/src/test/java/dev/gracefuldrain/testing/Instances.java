package dev.gracefuldrain.testing;

import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.IsolationUnavailableException;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.MissingProgramException;
import dev.gracefuldrain.rehearsal.instance.SystemdUnavailableException;
import java.util.function.Supplier;

/** Local instances for tests. What this machine cannot run skips the test by name on a laptop, and fails it in CI. */
public final class Instances {
    private Instances() {}

    public static LocalInstance start(InstanceOptions options) {
        return orSkip(() -> LocalInstance.start(options));
    }

    public static <T> T orSkip(Supplier<T> setUp) {
        try {
            return setUp.get();
        } catch (IsolationUnavailableException | SystemdUnavailableException | MissingProgramException e) {
            return Programs.missing(e.getMessage());
        }
    }
}
