package dev.gracefuldrain.operations;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.gracefuldrain.config.GroupDirectory;
import dev.gracefuldrain.spec.GroupRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** A region's groups, by each reference that they answer to. */
public final class GroupIndex {
    private final Map<String, Map<String, String>> tagsByGroup = new HashMap<>();
    private final ListMultimap<GroupRef, AutoScalingGroup> byRef = ArrayListMultimap.create();

    public GroupIndex(List<AutoScalingGroup> groups) {
        for (AutoScalingGroup group : groups) {
            tagsByGroup.put(group.autoScalingGroupName(), Fleet.tags(group));
            byRef.put(GroupRef.ofGroup(group.autoScalingGroupName()), group);
            Fleet.beanstalkEnvironment(group).ifPresent(name -> byRef.put(GroupRef.ofBeanstalk(name), group));
        }
    }

    public List<AutoScalingGroup> answeringTo(GroupRef ref) {
        return byRef.get(ref);
    }

    GroupDirectory directory() {
        return GroupDirectory.of(tagsByGroup);
    }
}
