package dev.gracefuldrain.spec;

/** Stops a unit, or all that a template or a pattern names, with no restart and no kill. Waits until they are inactive. */
@StepDescription(
        type = "systemd",
        example = "{type: systemd, unit: web}",
        quiet = "the signal, with no restart and no kill",
        idle = "its work has ended",
        atDeadline = "the signal, if not yet sent")
public record SystemdStep(String unit, Signal signal, boolean optional) implements DrainStep {
    private static final String BRACKETS = "\\[[!^]?[\\w:@.-]+]";

    public SystemdStep {
        Text.matching(
                "unit",
                unit,
                "(?=.{1,247}$)(?![.-])(?:[\\w:@.\\\\*?-]|" + BRACKETS + ")++",
                "is not a unit name: write it as systemctl lists it, like web.service, or as a template or a pattern, like rq@.service or rq@*");
        if (unit.replaceAll(BRACKETS, "*").matches("[*?][*?@.-]*(service)?")) {
            throw new InvalidValueException("unit", unit, "would stop every unit: give part of a name, like rq@*");
        }
        signal.requireReal();
    }

    /** Returns a copy of this step with another signal. */
    public SystemdStep withSignal(Signal other) {
        return new SystemdStep(unit, other, optional);
    }

    @Override
    public SystemdStep asOptional() {
        return new SystemdStep(unit, signal, true);
    }
}
