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
            Site site, String purpose, Output<String> role, Output<RoleRights> rights, List<List<Enrolment>> parts) {
        // IAM is global: a stack of the same name in another region would silently overwrite an inline policy.
        String prefix = site.layout().scope() + "-" + site.account().region();
        List<Resource> granted = new ArrayList<>();
        granted.add(new RolePolicy(
                site.name(purpose),
                RolePolicyArgs.builder()
                        .name(prefix)
                        .role(role)
                        .policy(rights.apply(r -> refs(parts.get(0)).applyValue(r::inlinePolicy)))
                        .build(),
                site.child()));
        for (int i = 1; i < parts.size(); i++) {
            Output<List<GroupRef>> groups = refs(parts.get(i));
            String name = site.name(purpose + "/" + i);
            Policy policy = new Policy(
                    name,
                    PolicyArgs.builder()
                            .name(prefix + "-" + Layout.slug(purpose) + "-" + i)
                            .path(site.common().rolePath)
                            .policy(rights.apply(r -> groups.applyValue(r::overflowPolicy)))
                            .tags(site.tags())
                            .build(),
                    site.child());
            granted.add(new RolePolicyAttachment(
                    name,
                    RolePolicyAttachmentArgs.builder()
                            .role(role)
                            .policyArn(policy.arn())
                            .build(),
                    site.child()));
        }
        return granted;
    }

    private static Output<List<GroupRef>> refs(List<Enrolment> part) {
        return Output.all(part.stream().map(Enrolment::ref).toList());
    }
}
