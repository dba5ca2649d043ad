package dev.gracefuldrain.spec;

/** Stops a unit with no restart and no kill, and waits until it is inactive. */
public record SystemdStep(String unit, Signal signal, boolean optional) implements DrainStep {
    public SystemdStep {
        Text.matching(
                "unit",
                unit,
                "[\\w:@\\\\][\\w:@.\\\\-]{0,246}",
                "is not a unit name: write it as systemctl lists it, like web or web.service");
    }

    @Override
    public String type() {
        return "systemd";
    }

    /** This step with another signal. */
    public SystemdStep withSignal(Signal other) {
        return new SystemdStep(unit, other, optional);
    }

    @Override
    public SystemdStep asOptional() {
        return new SystemdStep(unit, signal, true);
    }
}
