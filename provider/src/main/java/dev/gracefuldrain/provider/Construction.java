package dev.gracefuldrain.provider;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.pulumi.Log;
import com.pulumi.core.Output;
import com.pulumi.core.internal.Internal;
import com.pulumi.deployment.internal.DeploymentInstanceHolder;
import com.pulumi.deployment.internal.InlineDeploymentSettings;
import com.pulumi.internal.PulumiInternal;
import com.pulumi.resources.ComponentResourceOptions;
import com.pulumi.resources.Resource;
import com.pulumi.resources.StackOptions;
import com.pulumi.serialization.internal.Serializer;
import dev.gracefuldrain.GracefulDrainComponent;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.lookup.ProviderDirectory;
import dev.gracefuldrain.program.ConfigArgs;
import dev.gracefuldrain.program.StackOutputs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import pulumirpc.Provider.ConstructRequest;
import pulumirpc.Provider.ConstructResponse;

/**
 * Makes one component for the engine. It runs and waits on the caller's thread. The SDK's own runner waits by spinning
 * in the common pool, so a few components at once would leave no thread there for their work.
 */
final class Construction {
    private static final Object RUNNER_LOCK = new Object();

    private record Made(Resource component, Map<String, Output<?>> outputs, List<String> warnings) {}

    private Construction() {}

    static ConstructResponse run(String engine, ConstructRequest request) {
        ComponentType type = ComponentType.of(request.getType());
        Inputs inputs = new Inputs(request, type.inputs());
        ConfigArgs args = InputConfig.read(type, request.getName(), inputs);
        PulumiInternal deployment = PulumiInternal.fromInline(
                settings(engine, request), StackOptions.builder().build());
        try {
            ComponentResourceOptions options = CallerOptions.component(request, inputs.dependencies);
            Made made = type == ComponentType.FLEET ? fleet(request, args, options) : alone(request, args, options);
            awaitTree(made.component());
            ConstructResponse response = response(made);
            finish(
                    deployment,
                    Stream.concat(
                                    made.warnings().stream(),
                                    inputs.warnings().stream().map(warning -> request.getName() + ": " + warning))
                            .toList());
            return response;
        } finally {
            DeploymentInstanceHolder.setInstance(null);
        }
    }

    private static Made fleet(ConstructRequest request, ConfigArgs args, ComponentResourceOptions options) {
        Layout layout = new Layout(
                request.getProject(),
                request.getStack(),
                request.getName(),
                args.config().placement());
        List<Environment> environments =
                args.config().resolve(layout, new ProviderDirectory(CallerOptions.lookUps(request)));
        GracefulDrainFleet fleet = new GracefulDrainFleet(request.getName(), args.fleet(environments), options);
        return new Made(fleet, StackOutputs.of(fleet, environments, args.outputs()), fleet.warnings());
    }

    private static Made alone(ConstructRequest request, ConfigArgs args, ComponentResourceOptions options) {
        Environment environment = args.config().environments().get(0);
        GracefulDrainComponent component =
                new GracefulDrainComponent(request.getName(), args.environment(environment), args.common(), options);
        return new Made(component, StackOutputs.of(component, environment, args.outputs()), component.warnings());
    }

    /** Once the engine has its answer, it takes every child to exist. */
    private static void awaitTree(Resource resource) {
        urn(resource);
        List.copyOf(resource.pulumiChildResources()).forEach(Construction::awaitTree);
    }

    private static ConstructResponse response(Made made) {
        ConstructResponse.Builder response = ConstructResponse.newBuilder().setUrn(urn(made.component()));
        made.outputs().forEach((name, output) -> {
            Serializer serializer = new Serializer(Log.ignore());
            Object value = serializer.serializeAsync(name, output, false).join();
            response.getStateBuilder().putFields(name, Serializer.createValue(value));
            List<String> urns = new ArrayList<>();
            List.copyOf(serializer.dependentResources).forEach(resource -> urns.add(urn(resource)));
            response.putStateDependencies(
                    name,
                    ConstructResponse.PropertyDependencies.newBuilder()
                            .addAllUrns(urns)
                            .build());
        });
        return response.build();
    }

    /** Waits for the last calls to the engine, which are brief. */
    private static void finish(PulumiInternal deployment, List<String> warnings) {
        synchronized (RUNNER_LOCK) {
            deployment
                    .runInlineAsync(context -> {
                        warnings.forEach(context.log()::warn);
                        return CompletableFuture.completedFuture(true);
                    })
                    .join();
        }
    }

    private static String urn(Resource resource) {
        return Internal.of(resource.urn()).getValueOptional().join().orElseThrow();
    }

    private static InlineDeploymentSettings settings(String engine, ConstructRequest request) {
        return InlineDeploymentSettings.builder()
                .engineAddr(engine)
                .monitorAddr(request.getMonitorEndpoint())
                .organization(request.getOrganization())
                .project(request.getProject())
                .stack(request.getStack())
                .isDryRun(request.getDryRun())
                .config(ImmutableMap.copyOf(request.getConfigMap()))
                .configSecretKeys(ImmutableSet.copyOf(request.getConfigSecretKeysList()))
                .build();
    }
}
