package dev.gracefuldrain.cli;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** An account that throttles throughout a command. */
final class Throttling {
    private Throttling() {}

    /** Each action's first call, and then one in so many: more than the SDK's own retry budget lasts for. */
    static Faults.Injected oneCallIn(int count, LocalAws aws) {
        Map<String, AtomicInteger> counts = new ConcurrentHashMap<>();
        return aws.faults()
                .add(Fault.throttle("*")
                        .when(call -> counts.computeIfAbsent(call.action(), action -> new AtomicInteger())
                                                .getAndIncrement()
                                        % count
                                == 0));
    }
}
