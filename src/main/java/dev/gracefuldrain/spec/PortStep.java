package dev.gracefuldrain.spec;

/** Signals nothing, and waits until no request is open on a TCP port. */
@StepDescription(
        type = "port",
        example = "{type: port, port: 8000}",
        quiet = "nothing",
        idle = "no connection is open",
        atDeadline = "nothing")
public record PortStep(int port, boolean optional) implements DrainStep {
    public PortStep {
        check(port);
    }

    static void check(int port) {
        if (port < 1 || port > 65_535) {
            throw new InvalidValueException("port", Integer.toString(port), "is not a port: use 1 to 65535");
        }
    }

    @Override
    public PortStep asOptional() {
        return new PortStep(port, true);
    }
}
