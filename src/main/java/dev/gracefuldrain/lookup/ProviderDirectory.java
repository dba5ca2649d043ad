package dev.gracefuldrain.lookup;

import com.google.common.collect.Iterables;
import com.pulumi.aws.autoscaling.AutoscalingFunctions;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsFilter;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsPlainArgs;
import com.pulumi.aws.autoscaling.inputs.GetGroupPlainArgs;
import com.pulumi.aws.autoscaling.outputs.GetGroupResult;
import com.pulumi.aws.autoscaling.outputs.GetGroupTag;
import com.pulumi.deployment.InvokeOptions;
import dev.gracefuldrain.config.GroupDirectory;
import dev.gracefuldrain.spec.GroupRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The account's groups, as the AWS provider lists them. */
public final class ProviderDirectory implements GroupDirectory {
    /** Auto Scaling throttles, and publishes no rate. */
    private static final int LOOKUPS_AT_ONCE = 10;

    private final Map<String, GroupRef> beanstalkGroups = new HashMap<>();
    private final InvokeOptions options;

    /** The options choose the provider, and so the account and the region. */
    public ProviderDirectory(InvokeOptions options) {
        this.options = options;
    }

    @Override
    public Map<String, GroupRef> withTags(Map<String, String> tags) {
        List<GetAmiIdsFilter> filters = new ArrayList<>();
        tags.forEach((key, value) -> filters.add(filter("tag:" + key, value)));
        List<String> names = list(filters);
        // The list has no tags, so each Beanstalk group takes a call of its own to learn its environment.
        filters.add(filter("tag-key", GroupRef.BEANSTALK_TAG));
        List<String> unread = list(filters).stream()
                .filter(name -> !beanstalkGroups.containsKey(name))
                .toList();
        for (List<String> batch : Iterables.partition(unread, LOOKUPS_AT_ONCE)) {
            List<CompletableFuture<GetGroupResult>> asked = batch.stream()
                    .map(name -> AutoscalingFunctions.getGroupPlain(
                            GetGroupPlainArgs.builder().name(name).build(), options))
                    .toList();
            for (CompletableFuture<GetGroupResult> answer : asked) {
                GetGroupResult group = answer.join();
                Map<String, String> own =
                        group.tags().stream().collect(Collectors.toMap(GetGroupTag::key, GetGroupTag::value));
                beanstalkGroups.put(group.name(), GroupDirectory.refOf(group.name(), own));
            }
        }
        return names.stream()
                .collect(Collectors.toMap(
                        name -> name, name -> beanstalkGroups.getOrDefault(name, GroupRef.ofGroup(name))));
    }

    /** Despite its name, getAmiIds is the provider's list of groups. */
    private List<String> list(List<GetAmiIdsFilter> filters) {
        return AutoscalingFunctions.getAmiIdsPlain(
                        GetAmiIdsPlainArgs.builder()
                                .filters(List.copyOf(filters))
                                .build(),
                        options)
                .join()
                .names();
    }

    private static GetAmiIdsFilter filter(String name, String value) {
        return GetAmiIdsFilter.builder().name(name).values(value).build();
    }
}
