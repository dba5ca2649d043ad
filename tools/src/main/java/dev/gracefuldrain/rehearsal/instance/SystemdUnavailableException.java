package dev.gracefuldrain.rehearsal.instance;

/** This machine can run instances, but not one with a systemd of its own. */
public final class SystemdUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    SystemdUnavailableException(String cause) {
        super("cannot boot a private systemd (" + cause + "). It needs namespaces and a cgroup of its own:"
                + " run as root, or in a container started with --privileged");
    }
}
