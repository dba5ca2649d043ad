package dev.gracefuldrain;

import com.pulumi.aws.AwsFunctions;
import com.pulumi.aws.Utilities;
import com.pulumi.aws.autoscaling.AutoscalingFunctions;
import com.pulumi.aws.autoscaling.inputs.GetAmiIdsPlainArgs;
import com.pulumi.aws.autoscaling.outputs.GetAmiIdsResult;
import com.pulumi.aws.inputs.GetCallerIdentityPlainArgs;
import com.pulumi.aws.inputs.GetPartitionPlainArgs;
import com.pulumi.aws.inputs.GetRegionPlainArgs;
import com.pulumi.core.internal.Internal;
import com.pulumi.deployment.InvokeOptions;
import com.pulumi.deployment.internal.DeploymentInternal;
import com.pulumi.exceptions.RunException;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.codegen.Account;
import java.util.concurrent.CompletionException;

/** Asks the caller's provider where it deploys. The stack's config cannot say, since the provider may be the user's own. */
final class AccountFinder {
    private AccountFinder() {}

    static Account find(Resource parent) {
        refuseKeyOfVersion7(parent);
        InvokeOptions options = InvokeOptions.builder().parent(parent).build();
        var partition = AwsFunctions.getPartitionPlain(GetPartitionPlainArgs.Empty, options);
        var caller = AwsFunctions.getCallerIdentityPlain(GetCallerIdentityPlainArgs.Empty, options);
        String region = region(options);
        return new Account(partition.join().partition(), region, caller.join().accountId());
    }

    /** Both versions' default providers read the same keys, and 6 refuses one that it does not know, with no word of why. */
    private static void refuseKeyOfVersion7(Resource parent) {
        boolean usesDefaultProvider =
                Internal.from(parent).getProvider("aws:index:any").isEmpty();
        if (usesDefaultProvider
                && Utilities.getVersion().startsWith("6.")
                && DeploymentInternal.getInstance().getConfig("aws:assumeRoles").isPresent()) {
            throw new RunException(
                    "aws:assumeRoles: graceful-drain deploys with version 6 of the AWS provider, which refuses this key of"
                            + " version 7. Put the roles in an AWS profile (role_arn and source_profile) and set aws:profile, which both"
                            + " versions take. If nothing else in the program uses version 7, aws:assumeRole with one role works too");
        }
    }

    private static String region(InvokeOptions options) {
        try {
            return AwsFunctions.getRegionPlain(GetRegionPlainArgs.Empty, options)
                    .join()
                    .name();
        } catch (CompletionException newerThanTheProvider) {
            // getRegion knows only the regions of its own day. The id of any list of groups is the provider's region.
            GetAmiIdsResult groups = AutoscalingFunctions.getAmiIdsPlain(
                            GetAmiIdsPlainArgs.builder().names("graceful-drain").build(), options)
                    .join();
            return groups.id();
        }
    }
}
