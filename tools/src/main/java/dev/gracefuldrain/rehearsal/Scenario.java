package dev.gracefuldrain.rehearsal;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.Immutable;
import java.util.EnumSet;
import java.util.List;

/** What happens to the instance. All but the first two are faults. */
public enum Scenario {
    SCALE_IN(Scenarios::scaleIn),
    WITHOUT_DRAIN(Scenarios::withoutDrain),
    LOST_EVENT(DeliveryFaults::lostEvent),
    DUPLICATE_EVENT(DeliveryFaults::duplicateEvent),
    THROTTLED(DeliveryFaults::throttled),
    AGENT_OFFLINE(DeliveryFaults::agentOffline),
    INSTANCE_GONE(InstanceFaults::instanceGone),
    SCRIPT_KILLED(InstanceFaults::scriptKilled),
    NO_PERMISSION(InstanceFaults::noPermission),
    STUCK_JOB(InstanceFaults::stuckJob),
    WORKER_KILLED(InstanceFaults::workerKilled),
    REBUILD(GroupFaults::rebuild),
    SPOT(GroupFaults::spot),
    WARM_POOL(GroupFaults::warmPool);

    @Immutable
    private interface Steps {
        void run(ScenarioRunner runner);
    }

    private final Steps steps;

    Scenario(Steps steps) {
        this.steps = steps;
    }

    public static List<Scenario> faults() {
        return List.copyOf(EnumSet.range(LOST_EVENT, WARM_POOL));
    }

    /** As on the command line, like {@code lost-event}. */
    public String label() {
        return Ascii.toLowerCase(name()).replace('_', '-');
    }

    void runWith(ScenarioRunner runner) {
        steps.run(runner);
    }
}
