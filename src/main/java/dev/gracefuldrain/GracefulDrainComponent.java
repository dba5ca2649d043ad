package dev.gracefuldrain;

import com.pulumi.aws.cloudwatch.MetricAlarm;
import com.pulumi.resources.ComponentResource;
import com.pulumi.resources.ComponentResourceOptions;
import dev.gracefuldrain.spec.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lets one group's instances finish their work before Auto Scaling terminates them.
 *
 * <pre>{@code
 * new GracefulDrainComponent("shop", GracefulDrainArgs.builder(Target.beanstalk("shop-web"))
 *         .steps(DrainStep.nginx())
 *         .attachPolicyToRole("aws-elasticbeanstalk-ec2-role")
 *         .mode(Mode.OBSERVE)
 *         .build());
 * }</pre>
 *
 * <p>An SSM agent can take an hour to notice its new rights. Change the mode to {@code ENFORCE} once it has.
 *
 * <p>Alone, it brings its own alarms, queue and instance policy. For more than a few environments use {@link
 * GracefulDrainFleet}, which shares them.
 */
public final class GracefulDrainComponent extends ComponentResource {
    private static final String TYPE = "graceful-drain:index:GracefulDrainComponent";

    private final Optional<DrainResources> resources;
    private final List<MetricAlarm> alarms;
    private final List<String> warnings;

    /** With the default provider. The name must be unique in the stack. */
    public GracefulDrainComponent(String name, GracefulDrainArgs args) {
        this(name, args, ComponentResourceOptions.Empty);
    }

    /** With a provider, a parent or other options. */
    public GracefulDrainComponent(String name, GracefulDrainArgs args, ComponentResourceOptions options) {
        this(name, args, CommonArgs.builder().build(), options);
    }

    /** With a permissions boundary, a role path, log retention or an alarm topic too. */
    public GracefulDrainComponent(
            String name, GracefulDrainArgs args, CommonArgs common, ComponentResourceOptions options) {
        super(TYPE, args.renamedFrom.orElse(name), options);
        ResourceContext context =
                ResourceContext.of(this, Placement.PER_ENVIRONMENT, common).within(this, args.tags);
        TargetResolver.Result found = TargetResolver.resolve(context, Map.of(name, args));
        List<ResolvedEnvironment> resolved = found.resolved();
        warnings = found.warnings();
        if (resolved.isEmpty()) {
            resources = Optional.empty();
            alarms = List.of();
        } else {
            SharedResources shared = new SharedResources(context, resolved, DispatcherCode.direct());
            DrainResources own = new DrainResources(this, shared, resolved.get(0));
            resources = Optional.of(own);
            alarms = Alarms.create(context, shared.monitoring, List.of(own.dispatcher()));
        }
        registerOutputs(Map.of());
    }

    /** As a member of a fleet. */
    GracefulDrainComponent(SharedResources shared, ResolvedEnvironment environment) {
        super(
                TYPE,
                environment.id(),
                ComponentResourceOptions.builder()
                        .parent(shared.context.parent())
                        .build());
        resources = Optional.of(new DrainResources(this, shared, environment));
        alarms = List.of();
        warnings = List.of();
        registerOutputs(Map.of());
    }

    /** Its children. Empty when its mode is off, or its group is missing and was skipped. */
    public Optional<DrainResources> resources() {
        return resources;
    }

    /** Its own alarms. A fleet's members have none: see {@link GracefulDrainFleet#alarms}. */
    public List<MetricAlarm> alarms() {
        return alarms;
    }

    /** Says what was skipped or is risky. Pulumi gives a component no log of its own, so pass these to {@code ctx.log().warn}. */
    public List<String> warnings() {
        return warnings;
    }
}
