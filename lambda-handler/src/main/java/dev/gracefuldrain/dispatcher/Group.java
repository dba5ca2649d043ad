package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.Member;
import java.util.List;
import java.util.Optional;

/**
 * An Auto Scaling group.
 *
 * @param warmPoolState the state that its warm pool keeps instances in, if it has one
 */
record Group(
        String name,
        Optional<String> beanstalkEnvironment,
        boolean deleting,
        List<Member> members,
        Optional<String> warmPoolState,
        List<String> targetGroups,
        List<String> classicLoadBalancers) {}
