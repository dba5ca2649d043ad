package dev.gracefuldrain.provider;

import com.google.common.collect.Sets;
import com.pulumi.core.Alias;
import com.pulumi.core.Output;
import com.pulumi.deployment.InvokeOptions;
import com.pulumi.resources.ComponentResourceOptions;
import com.pulumi.resources.CustomResourceOptions;
import com.pulumi.resources.DependencyResource;
import com.pulumi.resources.ProviderResource;
import com.pulumi.resources.Resource;
import com.pulumi.resources.ResourceTransformation;
import com.pulumi.resources.internal.DependencyProviderResource;
import java.util.Optional;
import java.util.Set;
import pulumirpc.AliasOuterClass;
import pulumirpc.Provider.ConstructRequest;

/** The options that the caller gave its component, as the Java SDK takes them. */
final class CallerOptions {
    private CallerOptions() {}

    /** Pulumi deletes children before their parent, so the parent's dependencies outlive every hook. */
    static ComponentResourceOptions component(ConstructRequest request, Set<String> inputDependencies) {
        ComponentResourceOptions.Builder options = ComponentResourceOptions.builder()
                .parent(new DependencyResource(request.getParent()))
                .providers(request.getProvidersMap().values().stream()
                        .<ProviderResource>map(DependencyProviderResource::new)
                        .toList())
                .dependsOn(Sets.union(Set.copyOf(request.getDependenciesList()), inputDependencies).stream()
                        .<Resource>map(DependencyResource::new)
                        .toList())
                .aliases(request.getAliasesList().stream()
                        .map(CallerOptions::alias)
                        .toArray(Alias[]::new));
        if (request.getProtect()) {
            options.protect(true).resourceTransformations(CallerOptions::protect);
        }
        return options.build();
    }

    /** For the look-ups that come before the component exists. */
    static InvokeOptions lookUps(ConstructRequest request) {
        InvokeOptions.Builder options = InvokeOptions.builder();
        Optional.ofNullable(request.getProvidersMap().get("aws"))
                .map(DependencyProviderResource::new)
                .ifPresent(options::provider);
        return options.build();
    }

    /** In the callers' languages a child inherits protection. In Java's SDK it does not. */
    private static Optional<ResourceTransformation.Result> protect(ResourceTransformation.Args child) {
        return child.options() instanceof CustomResourceOptions given
                ? Optional.of(new ResourceTransformation.Result(
                        child.args(),
                        CustomResourceOptions.merge(
                                given,
                                CustomResourceOptions.builder().protect(true).build())))
                : Optional.empty();
    }

    private static Alias alias(AliasOuterClass.Alias given) {
        AliasOuterClass.Alias.Spec spec = given.getSpec();
        if (given.hasUrn()) {
            return Alias.withUrn(given.getUrn());
        }
        if (spec.getNoParent()) {
            return Alias.noParent();
        }
        Alias.Builder alias = Alias.builder();
        set(spec.getName()).ifPresent(alias::name);
        set(spec.getType()).ifPresent(alias::type);
        set(spec.getStack()).ifPresent(alias::stack);
        set(spec.getProject()).ifPresent(alias::project);
        set(spec.getParentUrn()).map(Output::of).ifPresent(alias::parentUrn);
        return alias.build();
    }

    private static Optional<String> set(String field) {
        return Optional.of(field).filter(text -> !text.isEmpty());
    }
}
