package dev.gracefuldrain;

import com.pulumi.core.Output;
import com.pulumi.deployment.Deployment;
import com.pulumi.deployment.InvokeOptions;
import com.pulumi.resources.CustomResourceOptions;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.codegen.Account;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.codegen.Policies;
import dev.gracefuldrain.codegen.ResourcePolicies;
import dev.gracefuldrain.lookup.ProviderDirectory;
import dev.gracefuldrain.spec.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What every resource is created with: its parent (and so its provider), its account, its names and its tags. */
record ResourceContext(Resource parent, Account account, Layout layout, CommonArgs common, Map<String, String> tags) {
    private static final String LONGEST_KEY = "x".repeat(128);

    static ResourceContext of(Resource owner, Placement placement, CommonArgs common) {
        Account account = AccountFinder.find(owner);
        common.requireUsableIn(account.region());
        Deployment run = Deployment.getInstance();
        Layout layout = new Layout(run.getProjectName(), run.getStackName(), owner.pulumiResourceName(), placement);
        return new ResourceContext(owner, account, layout, common, common.tags);
    }

    /** The context of one environment's own resources. */
    ResourceContext within(Resource component, Map<String, String> ownTags) {
        return new ResourceContext(component, account, layout, common, tagsWith(ownTags));
    }

    Map<String, String> tagsWith(Map<String, String> ownTags) {
        Map<String, String> all = new TreeMap<>(tags);
        all.putAll(ownTags);
        return all;
    }

    /** A child's name in Pulumi. Like the names in AWS, it is in users' state and must not change. */
    String name(String part) {
        return parent.pulumiResourceName() + "/" + part;
    }

    CustomResourceOptions child(Resource... dependencies) {
        return after(List.of(dependencies)).build();
    }

    CustomResourceOptions.Builder after(List<Resource> dependencies) {
        return CustomResourceOptions.builder().parent(parent).dependsOn(dependencies);
    }

    /** The groups that the parent's provider can see. */
    ProviderDirectory directory() {
        return new ProviderDirectory(InvokeOptions.builder().parent(parent).build());
    }

    /** For measuring policies at preview, when the KMS key's ARN may not be known yet. */
    Policies sizingPolicies() {
        return new Policies(account, layout, common.kmsKey.map(key -> LONGEST_KEY));
    }

    Output<Policies> rolePolicies() {
        return common.kmsKey
                .map(key -> key.applyValue(arn -> new Policies(account, layout, Optional.of(arn))))
                .orElseGet(() -> Output.of(new Policies(account, layout, Optional.empty())));
    }

    ResourcePolicies resourcePolicies() {
        return new ResourcePolicies(account, layout);
    }
}
