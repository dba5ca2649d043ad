package dev.gracefuldrain.rehearsal.instance;

import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import java.util.Set;

/**
 * How to start a {@link LocalInstance}.
 *
 * @param systemd whether a real systemd is its first process
 * @param hostPorts loopback ports of the host that answer on the same numbers inside
 */
public record InstanceOptions(Isolation isolation, boolean systemd, Set<Integer> hostPorts) {
    public InstanceOptions {
        hostPorts = Set.copyOf(hostPorts);
    }

    /** Isolated, with no systemd and no way out. */
    public static InstanceOptions defaults() {
        return new InstanceOptions(Isolation.NAMESPACES, false, Set.of());
    }

    public InstanceOptions withIsolation(Isolation other) {
        return new InstanceOptions(other, systemd, hostPorts);
    }

    public InstanceOptions withSystemd(boolean wanted) {
        return new InstanceOptions(isolation, wanted, hostPorts);
    }

    /** These options, with more of the host's ports. */
    public InstanceOptions reaching(int... ports) {
        return new InstanceOptions(
                isolation,
                systemd,
                ImmutableSet.<Integer>builder()
                        .addAll(hostPorts)
                        .addAll(Ints.asList(ports))
                        .build());
    }
}
