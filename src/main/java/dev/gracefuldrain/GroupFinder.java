package dev.gracefuldrain;

import com.pulumi.aws.autoscaling.AutoscalingFunctions;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsFilter;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsPlainArgs;
import com.pulumi.deployment.InvokeOptions;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.spec.GroupRef;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Looks groups up through the caller's provider. */
final class GroupFinder {
    private GroupFinder() {}

    /** Returns the permanent groups that the reference names: one, unless it is missing or ambiguous. */
    static CompletableFuture<List<String>> find(Resource parent, GroupRef ref) {
        GetAmiIdsPlainArgs.Builder query = GetAmiIdsPlainArgs.builder();
        if (ref.beanstalk()) {
            query.filters(GetAmiIdsFilter.builder()
                    .name("tag:" + GroupRef.BEANSTALK_TAG)
                    .values(ref.name())
                    .build());
        } else {
            query.names(ref.name());
        }
        // Despite its name, getAmiIds is the provider's list of groups. It has no look-up for an environment.
        return AutoscalingFunctions.getAmiIdsPlain(
                        query.build(), InvokeOptions.builder().parent(parent).build())
                .thenApply(found -> ref.permanent(found.names()));
    }
}
