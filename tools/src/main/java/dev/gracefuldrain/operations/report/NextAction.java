package dev.gracefuldrain.operations.report;

import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.util.Optional;

/** Chooses the one thing to do for an environment. */
final class NextAction {
    private NextAction() {}

    static String of(Row.Protection protection, Optional<Exposure> exposure, Optional<Deployed.Enrolled> enrolled) {
        if (protection == Row.Protection.UNKNOWN || exposure.isEmpty()) {
            return "make the reads that failed work, and report again";
        }
        if (enrolled.isEmpty() || protection == Row.Protection.OBSERVED) {
            if (exposure.get().terminations() == 0) {
                return exposure.get().restarts() > 0
                        ? "ship `deploy-hooks`, if it runs jobs"
                        : "nothing: no stop was seen";
            }
            return enrolled.isEmpty()
                    ? "enrol it: `init --project DIR`"
                    : "run `doctor --probe`, then set mode: enforce";
        }
        Optional<LoggedOutcome> alarm = enrolled.get().alarms().stream().findFirst();
        Optional<String> raise = enrolled.get()
                .drains()
                .flatMap(drains -> drains.suggestedTimeout().filter(seconds -> seconds > drains.timeout()))
                .map(seconds -> "set timeout: " + Durations.format(Duration.ofSeconds(seconds)));
        return alarm.filter(last -> raise.isEmpty() || !last.outcome().equals(Outcome.TIMED_OUT.toString()))
                .map(last -> "see `status " + last.instance() + "`")
                .or(() -> raise)
                .orElse(exposure.get().restarts() > 0 ? "ship `deploy-hooks`, and accept deploy-policy" : "nothing");
    }
}
