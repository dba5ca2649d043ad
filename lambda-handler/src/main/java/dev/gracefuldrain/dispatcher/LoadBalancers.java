package dev.gracefuldrain.dispatcher;

import java.time.Duration;

/** A hook's hold begins only once the group's load balancers have let go of the instance. */
interface LoadBalancers {
    /** The longest among the group's load balancers; zero, and no call, if it has none. */
    Duration deregistrationDelay(Group group);
}
