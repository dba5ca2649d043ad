package dev.gracefuldrain.provider;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.pulumi.core.Output;
import com.pulumi.core.internal.OutputData;
import com.pulumi.core.internal.OutputInternal;
import com.pulumi.resources.DependencyResource;
import com.pulumi.resources.Resource;
import java.util.Set;

/**
 * All that an output has besides its value.
 *
 * @param dependencies the URNs of the resources that it came from
 */
record Origin(boolean known, boolean secret, Set<String> dependencies) {
    Origin {
        dependencies = Set.copyOf(dependencies);
    }

    Origin and(Origin other) {
        return new Origin(known && other.known, secret || other.secret, Sets.union(dependencies, other.dependencies));
    }

    Output<String> output(String text) {
        ImmutableSet<Resource> resources =
                dependencies.stream().map(DependencyResource::new).collect(ImmutableSet.toImmutableSet());
        return new OutputInternal<>(OutputData.ofNullable(resources, known ? text : null, known, secret));
    }
}
