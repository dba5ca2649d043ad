package dev.gracefuldrain.rehearsal.instance;

/** This machine cannot make the namespaces that keep a rehearsal away from its own processes. */
public final class IsolationUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    IsolationUnavailableException(String cause) {
        super("cannot make the Linux namespaces that keep a rehearsal away from this machine's own processes ("
                + cause + "). Run it as root, in WSL 2, or in a container started with --privileged. On a throw-away"
                + " machine or container, where any nginx, Sidekiq or matching process may be stopped, pass "
                + Isolation.FLAG);
    }
}
