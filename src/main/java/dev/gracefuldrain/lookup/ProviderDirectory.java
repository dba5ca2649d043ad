package dev.gracefuldrain.lookup;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.pulumi.aws.autoscaling.AutoscalingFunctions;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsFilter;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsPlainArgs;
import com.pulumi.aws.autoscaling.inputs.GetGroupPlainArgs;
import com.pulumi.aws.autoscaling.outputs.GetAmiIdsResult;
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
import java.util.function.Function;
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
        List<String> names = matching(filters);
        // The list has no tags, so each Beanstalk group takes a call of its own to learn its environment.
        filters.add(filter("tag-key", GroupRef.BEANSTALK_TAG));
        List<String> unread = matching(filters).stream()
                .filter(name -> !beanstalkGroups.containsKey(name))
                .toList();
        inBatches(unread, this::describe).forEach((name, group) -> {
            Map<String, String> own =
                    group.tags().stream().collect(Collectors.toMap(GetGroupTag::key, GetGroupTag::value));
            beanstalkGroups.put(group.name(), GroupDirectory.refOf(group.name(), own));
        });
        return names.stream()
                .collect(Collectors.toMap(
                        name -> name, name -> beanstalkGroups.getOrDefault(name, GroupRef.ofGroup(name))));
    }

    /** Returns the permanent groups that the reference names: one, unless it is missing or ambiguous. */
    public CompletableFuture<List<String>> find(GroupRef ref) {
        GetAmiIdsPlainArgs.Builder query = ref.beanstalk()
                ? GetAmiIdsPlainArgs.builder().filters(filter("tag:" + GroupRef.BEANSTALK_TAG, ref.name()))
                : GetAmiIdsPlainArgs.builder().names(ref.name());
        return list(query).thenApply(ref::permanent);
    }

    /** Returns what {@link #find} gives for each reference. */
    public Map<GroupRef, List<String>> findAll(List<GroupRef> refs) {
        return inBatches(refs, this::find);
    }

    private List<String> matching(List<GetAmiIdsFilter> filters) {
        return list(GetAmiIdsPlainArgs.builder().filters(List.copyOf(filters))).join();
    }

    /** Despite its name, getAmiIds is the provider's list of groups. It has no look-up for an environment. */
    private CompletableFuture<List<String>> list(GetAmiIdsPlainArgs.Builder query) {
        return AutoscalingFunctions.getAmiIdsPlain(query.build(), options).thenApply(GetAmiIdsResult::names);
    }

    private CompletableFuture<GetGroupResult> describe(String group) {
        return AutoscalingFunctions.getGroupPlain(
                GetGroupPlainArgs.builder().name(group).build(), options);
    }

    private static <K, V> Map<K, V> inBatches(List<K> keys, Function<K, CompletableFuture<V>> ask) {
        Map<K, V> answers = new HashMap<>();
        for (List<K> batch : Iterables.partition(keys, LOOKUPS_AT_ONCE)) {
            Maps.toMap(batch, ask::apply).forEach((key, answer) -> answers.put(key, answer.join()));
        }
        return answers;
    }

    private static GetAmiIdsFilter filter(String name, String value) {
        return GetAmiIdsFilter.builder().name(name).values(value).build();
    }
}
