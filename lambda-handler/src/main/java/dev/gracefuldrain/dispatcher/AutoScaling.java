package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Auto Scaling calls that the dispatcher makes. Those that take no token page to the end. Any may throw {@link AwsFailure}. */
interface AutoScaling {
    /** One page of a group's scaling activities, with the token of the next. The open ones come first. */
    record Activities(List<ScalingActivity> items, Optional<String> next) {}

    int PAGE = 100;
    int MOST_NAMES = 50;
    int MOST_FILTER_VALUES = 5;

    /** Takes at most {@link #MOST_NAMES}, and leaves out those that do not exist. */
    List<Group> groupsNamed(List<String> names);

    /** Takes at most {@link #MOST_FILTER_VALUES}. */
    List<Group> groupsOfBeanstalk(List<String> environmentNames);

    List<Group> allBeanstalkGroups();

    List<Member> warmPool(String group);

    Optional<Member> member(String instance);

    Activities activities(String group, Optional<String> token);

    /** False if this hook does not hold the instance. */
    boolean heartbeat(EnrolledInstance enrolled);

    /** False if this hook no longer held the instance. */
    boolean complete(EnrolledInstance enrolled);

    /** The heartbeat timeout of each of the group's hooks, by name. Empty if the group is gone. */
    Optional<Map<String, Duration>> hooks(String group);

    /** False if the group is gone. */
    boolean putHook(Environment environment, String group);

    default Optional<Group> group(String name) {
        return groupsNamed(List.of(name)).stream().findFirst();
    }
}
