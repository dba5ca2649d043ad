package dev.gracefuldrain.rehearsal.instance;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;

/** One boot of an instance, from its first process to its last. */
final class Boot implements AutoCloseable {
    private final Tether holder;
    private final Isolation isolation;
    private final String firstPid;
    private final boolean ownUsers;
    private final boolean ownCgroups;

    private Boot(Tether holder, Isolation isolation, String firstPid) {
        this.holder = holder;
        this.isolation = isolation;
        this.firstPid = firstPid;
        this.ownUsers = !namespace(firstPid, "user").equals(namespace("self", "user"));
        this.ownCgroups = !namespace(firstPid, "cgroup").equals(namespace("self", "cgroup"));
    }

    static Boot start(InstanceOptions options, Path folder) {
        TextFiles.unpack(Boot.class, "boot.sh", folder);
        String script = options.isolation() == Isolation.NONE ? "hold-unisolated.sh" : "hold.sh";
        Tether holder = Tether.start(
                Command.of(
                        "bash",
                        TextFiles.unpack(Boot.class, script, folder).toString(),
                        folder.toString(),
                        options.systemd() ? "systemd" : "sleep"),
                folder.resolve("boot.log"));
        Optional<String> firstPid = holder.readyLine();
        String cause = "its first process exited";
        try {
            if (firstPid.isPresent()) {
                return new Boot(holder, options.isolation(), firstPid.get());
            }
        } catch (UncheckedIOException e) {
            cause = "its namespaces cannot be read: " + e.getMessage();
        }
        holder.close();
        cause = holder.errors().lines().findFirst().orElse(cause);
        throw options.systemd() ? new SystemdUnavailableException(cause) : new IsolationUnavailableException(cause);
    }

    /** Returns the prefix that runs a command inside the instance. */
    List<String> enter() {
        return isolation == Isolation.NONE ? List.of() : nsenter("--pid", "--mount", "--net", "--uts", "--ipc");
    }

    /** Returns the prefix that runs a command on the instance's network, where its processes cannot see it. */
    List<String> enterNetwork() {
        return nsenter("--net");
    }

    /** The instance's /proc, as the host reaches it. */
    Path proc() {
        return isolation == Isolation.NONE ? Path.of("/proc") : Path.of("/proc", firstPid, "root/proc");
    }

    private List<String> nsenter(String... namespaces) {
        List<String> words = new ArrayList<>(List.of("nsenter", "--target", firstPid));
        words.addAll(List.of(namespaces));
        if (ownCgroups) {
            words.add("--cgroup");
        }
        if (ownUsers) {
            words.addAll(List.of("--user", "--preserve-credentials"));
        }
        return words;
    }

    private static Path namespace(String pid, String kind) {
        return Uncheck.apply(Files::readSymbolicLink, Path.of("/proc", pid, "ns", kind));
    }

    @Override
    public void close() {
        holder.close();
    }
}
