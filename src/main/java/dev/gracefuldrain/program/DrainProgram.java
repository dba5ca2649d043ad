package dev.gracefuldrain.program;

import com.pulumi.Context;
import com.pulumi.aws.autoscaling.inputs.GroupLaunchTemplateArgs;
import com.pulumi.core.Output;
import dev.gracefuldrain.CommonArgs;
import dev.gracefuldrain.GracefulDrainArgs;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.GracefulDrainFleetArgs;
import dev.gracefuldrain.Target;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.NewGroupConfig;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.Settings;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.spec.Timing;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Creates the fleet that a stack config describes. */
public final class DrainProgram {
    private DrainProgram() {}

    /** Returns the warnings that it has logged. */
    public static List<String> run(Context context, RawConfig raw) {
        return run(context, raw, UnaryOperator.identity());
    }

    /** Changes each environment before it is deployed, as a rehearsal needs. */
    public static List<String> run(Context context, RawConfig raw, UnaryOperator<Environment> adjust) {
        StackConfig config = StackConfig.parse(raw);
        List<Environment> environments = config.resolve(context.stackName(), new ProviderDirectory()).stream()
                .filter(environment -> !environment.isOff())
                .map(adjust)
                .toList();
        GracefulDrainFleetArgs.Builder args = GracefulDrainFleetArgs.builder()
                .dispatcher(config.placement())
                .common(common(config, raw))
                .quotas(config::quotas);
        environments.forEach(environment -> args.environment(environment.key(), args(environment)));
        GracefulDrainFleet fleet = new GracefulDrainFleet(StackConfig.FLEET, args.build());
        StackOutputs.export(context, fleet, environments);

        List<String> warnings = Stream.concat(
                        fleet.warnings().stream(),
                        environments.stream()
                                .filter(e -> e.spec()
                                                .timing()
                                                .heartbeatTimeout()
                                                .compareTo(Timing.SHORTEST_BACKSTOPPED_HEARTBEAT)
                                        < 0)
                                .map(e -> e.key()
                                        + ": with a heartbeatTimeout under 3m, the sweep cannot hold an instance"
                                        + " whose own heartbeats fail. Raise it, or remove it"))
                .toList();
        warnings.forEach(context.log()::warn);
        return warnings;
    }

    private static CommonArgs common(StackConfig config, RawConfig raw) {
        CommonArgs.Builder common = CommonArgs.builder().tags(config.tags());
        config.permissionsBoundary()
                .ifPresent(arn -> common.permissionsBoundary(output(raw, "permissionsBoundary", arn)));
        config.alarmTopic().ifPresent(arn -> common.alarmTopic(output(raw, "alarmTopic", arn)));
        if (raw.secretKeys().contains(RawConfig.PROJECT + ":kmsKey")) {
            config.kmsKey().map(Output::ofSecret).ifPresent(common::kmsKey);
        } else {
            config.kmsKey().ifPresent(common::kmsKey);
        }
        config.rolePath().ifPresent(common::rolePath);
        config.logRetentionDays().ifPresent(common::logRetentionDays);
        return common.build();
    }

    private static Output<String> output(RawConfig raw, String key, String value) {
        return raw.secretKeys().contains(RawConfig.PROJECT + ":" + key) ? Output.ofSecret(value) : Output.of(value);
    }

    private static GracefulDrainArgs args(Environment environment) {
        Settings settings = environment.settings();
        GracefulDrainArgs.Builder args = GracefulDrainArgs.builder(target(environment), environment.spec())
                .scriptLogs(settings.scriptLogs())
                .mode(settings.mode())
                .onMissing(settings.onMissing())
                .tags(settings.tags())
                .secret(settings.secret());
        settings.role().ifPresent(args::attachPolicyToRole);
        environment.renamedFrom().ifPresent(args::renamedFrom);
        return args.build();
    }

    private static Target target(Environment environment) {
        return environment
                .existing()
                .map(ref -> ref.beanstalk() ? Target.beanstalk(ref.name()) : Target.autoScalingGroup(ref.name()))
                .orElseGet(() -> newGroup(environment.newGroup().orElseThrow()));
    }

    private static Target newGroup(NewGroupConfig group) {
        GroupLaunchTemplateArgs.Builder template =
                GroupLaunchTemplateArgs.builder().version(group.launchTemplateVersion());
        template = group.templateIsId() ? template.id(group.launchTemplate()) : template.name(group.launchTemplate());
        return Target.newGroup(template.build(), Output.of(group.subnets()), group.sizing());
    }
}
