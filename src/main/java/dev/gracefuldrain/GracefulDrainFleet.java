package dev.gracefuldrain;

import com.google.common.collect.ImmutableSortedMap;
import com.pulumi.aws.cloudwatch.Dashboard;
import com.pulumi.aws.cloudwatch.MetricAlarm;
import com.pulumi.resources.ComponentResource;
import com.pulumi.resources.ComponentResourceOptions;
import dev.gracefuldrain.spec.Quotas;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Drains many environments. They share one upload of the code, one set of alarms, a dashboard and the policies of each
 * instance role, and can share one dispatcher. Missing groups and exceeded quotas are reported before anything is made.
 */
public final class GracefulDrainFleet extends ComponentResource {
    private static final String TYPE = "graceful-drain:index:GracefulDrainFleet";

    private final Map<String, GracefulDrainComponent> environments;
    private final List<MetricAlarm> alarms;
    private final List<String> skipped;
    private final List<String> warnings;
    private final Optional<Dashboard> dashboard;

    /** With the default provider. The name must be unique in the stack. */
    public GracefulDrainFleet(String name, GracefulDrainFleetArgs args) {
        this(name, args, ComponentResourceOptions.Empty);
    }

    /** With a provider, a parent or other options. */
    public GracefulDrainFleet(String name, GracefulDrainFleetArgs args, ComponentResourceOptions options) {
        super(TYPE, name, options);
        ResourceContext context = ResourceContext.of(this, args.placement, args.common);
        TargetResolver.Result found = TargetResolver.resolve(context, FleetMembers.of(context, args));
        List<ResolvedEnvironment> fleet = found.resolved();
        skipped = found.skipped();
        warnings = found.warnings();
        if (fleet.isEmpty()) {
            environments = Map.of();
            alarms = List.of();
            dashboard = Optional.empty();
        } else {
            QuotaCheck.check(
                    context,
                    fleet,
                    args.quotas.apply(Quotas.defaults(context.account().region())));
            DispatcherCode code =
                    context.layout().shared() ? DispatcherCode.direct() : DispatcherCode.uploaded(context);
            SharedResources shared = new SharedResources(context, fleet, code);
            environments = fleet.stream()
                    .collect(ImmutableSortedMap.toImmutableSortedMap(
                            String::compareTo,
                            ResolvedEnvironment::key,
                            member -> new GracefulDrainComponent(shared, member)));
            List<DispatcherResources> dispatchers = environments.values().stream()
                    .map(member -> member.resources().orElseThrow().dispatcher())
                    .distinct()
                    .toList();
            alarms = Alarms.create(context, shared.monitoring, dispatchers);
            dashboard = Optional.of(Alarms.dashboard(context, alarms));
        }
        registerOutputs(Map.of());
    }

    /** The deployed environments, by key: not those that are off or were skipped. */
    public Map<String, GracefulDrainComponent> environments() {
        return environments;
    }

    /** The keys of the environments whose groups were missing, and that were skipped. */
    public List<String> skipped() {
        return skipped;
    }

    /** The fleet's alarms. None, if no environment is deployed. */
    public List<MetricAlarm> alarms() {
        return alarms;
    }

    /** The fleet's dashboard. Empty, if no environment is deployed. */
    public Optional<Dashboard> dashboard() {
        return dashboard;
    }

    /** Says what was skipped or is risky. Pulumi gives a component no log of its own, so pass these to {@code ctx.log().warn}. */
    public List<String> warnings() {
        return warnings;
    }
}
