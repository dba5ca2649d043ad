package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.util.Optional;

/** An instance that a sweep has found waiting in a hook, with the latest scaling activity that names it. */
record WaitingInstance(EnrolledInstance enrolled, Member member, Optional<ScalingActivity> activity) {
    String id() {
        return enrolled.instance();
    }

    HoldRules rules() {
        return enrolled.environment().holdRules();
    }
}
