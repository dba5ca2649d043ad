package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.Member;
import java.util.Optional;
import java.util.function.Supplier;

/** What becomes of a held instance's processes once it is released. */
enum Destination {
    PROCESSES_END,
    /** A Running or Hibernated warm pool, from which a drained instance would come back quiet. */
    PROCESSES_SURVIVE,
    /** Auto Scaling's reads have not caught up with the hold. */
    UNKNOWN;

    static Destination of(Member member, Supplier<Optional<String>> warmPoolState) {
        if (!member.waiting()) {
            return UNKNOWN;
        }
        boolean survive = member.enteringWarmPool()
                && !warmPoolState.get().orElse("Stopped").equals("Stopped");
        return survive ? PROCESSES_SURVIVE : PROCESSES_END;
    }
}
