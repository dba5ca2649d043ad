package dev.gracefuldrain;

import com.pulumi.aws.iam.Policy;
import com.pulumi.aws.iam.PolicyArgs;
import com.pulumi.aws.iam.RolePolicy;
import com.pulumi.aws.iam.RolePolicyArgs;
import com.pulumi.aws.iam.RolePolicyAttachment;
import com.pulumi.aws.iam.RolePolicyAttachmentArgs;
import com.pulumi.core.Output;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.codegen.RoleRights;
import dev.gracefuldrain.spec.GroupRef;
import java.util.ArrayList;
import java.util.List;

/** Grants a role its rights: in one inline policy, and in managed ones for the groups that do not fit there. */
final class RolePolicies {
    private RolePolicies() {}

    /** The parts are those of {@link RoleRights#split}. */
    static List<Resource> grant(
            ResourceContext context,
            String purpose,
            Output<String> role,
            Output<RoleRights> rights,
            List<List<ResolvedEnvironment>> parts) {
        // IAM is global: a stack of the same name in another region would silently overwrite an inline policy.
        String prefix = context.layout().scope() + "-" + context.account().region();
        List<Resource> granted = new ArrayList<>();
        granted.add(new RolePolicy(
                context.name(purpose),
                RolePolicyArgs.builder()
                        .name(prefix)
                        .role(role)
                        .policy(PolicyInput.of(
                                rights.apply(r -> refs(parts.get(0)).applyValue(r::inlinePolicy))))
                        .build(),
                context.child()));
        for (int i = 1; i < parts.size(); i++) {
            Output<List<GroupRef>> groups = refs(parts.get(i));
            String name = context.name(purpose + "/" + i);
            Policy policy = new Policy(
                    name,
                    PolicyArgs.builder()
                            .name(prefix + "-" + Layout.slug(purpose) + "-" + i)
                            .path(context.common().rolePath)
                            .policy(PolicyInput.of(rights.apply(r -> groups.applyValue(r::overflowPolicy))))
                            .tags(context.tags())
                            .build(),
                    context.child());
            granted.add(new RolePolicyAttachment(
                    name,
                    RolePolicyAttachmentArgs.builder()
                            .role(role)
                            .policyArn(policy.arn())
                            .build(),
                    context.child()));
        }
        return granted;
    }

    private static Output<List<GroupRef>> refs(List<ResolvedEnvironment> part) {
        return Output.all(part.stream().map(ResolvedEnvironment::ref).toList());
    }
}
