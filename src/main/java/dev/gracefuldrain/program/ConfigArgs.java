package dev.gracefuldrain.program;

import com.pulumi.aws.autoscaling.inputs.GroupLaunchTemplateArgs;
import com.pulumi.core.Output;
import dev.gracefuldrain.CommonArgs;
import dev.gracefuldrain.GracefulDrainArgs;
import dev.gracefuldrain.GracefulDrainFleetArgs;
import dev.gracefuldrain.Target;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.NewGroupConfig;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.Settings;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.GroupRef;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns config into the API's arguments, for the stack file and for the Pulumi package alike. */
public record ConfigArgs(StackConfig config, RawConfig raw, OutputSource outputs) {
    public GracefulDrainFleetArgs fleet(List<Environment> environments) {
        GracefulDrainFleetArgs.Builder args = GracefulDrainFleetArgs.builder()
                .dispatcher(config.placement())
                .common(common())
                .quotas(config::quotas);
        environments.forEach(environment -> args.environment(environment.key(), environment(environment)));
        return args.build();
    }

    public CommonArgs common() {
        CommonArgs.Builder common = CommonArgs.builder().tags(config.tags());
        set(
                "permissionsBoundary",
                config.permissionsBoundary(),
                common::permissionsBoundary,
                common::permissionsBoundary);
        set("alarmTopic", config.alarmTopic(), common::alarmTopic, common::alarmTopic);
        set("kmsKey", config.kmsKey(), common::kmsKey, common::kmsKey);
        config.rolePath().ifPresent(common::rolePath);
        config.logRetentionDays().ifPresent(common::logRetentionDays);
        return common.build();
    }

    public GracefulDrainArgs environment(Environment environment) {
        Settings settings = environment.settings();
        // An environment that is off may have no spec, and its steps are never used.
        GracefulDrainArgs.Builder args = settings.spec()
                .map(spec -> GracefulDrainArgs.builder(target(environment), spec))
                .orElseGet(() -> GracefulDrainArgs.builder(target(environment)))
                .scriptLogs(settings.scriptLogs())
                .allowQuiet(settings.allowQuiet())
                .accept(settings.accept())
                .mode(settings.mode())
                .onMissing(settings.onMissing())
                .tags(settings.tags())
                .alarmTags(settings.alarmTags())
                .secret(settings.secret());
        set("attachPolicyToRole", settings.role(), args::attachPolicyToRole, args::attachPolicyToRole);
        settings.alarmTopic()
                .ifPresent(arn ->
                        outputs.find("alarmTopic", arn).ifPresentOrElse(args::alarmTopic, () -> args.alarmTopic(arn)));
        List<String> after = settings.spec().map(DrainSpec::after).orElse(List.of());
        if (after.stream().anyMatch(line -> outputs.find("after", line).isPresent())) {
            args.after(all("after", after));
        }
        environment.renamedFrom().ifPresent(args::renamedFrom);
        return args.build();
    }

    private Target target(Environment environment) {
        return environment
                .existing()
                .map(this::existing)
                .orElseGet(() -> newGroup(environment.newGroup().orElseThrow()));
    }

    private Target existing(GroupRef ref) {
        return ref.beanstalk()
                ? outputs.find("beanstalkEnvironment", ref.name())
                        .map(Target::beanstalk)
                        .orElseGet(() -> Target.beanstalk(ref.name()))
                : outputs.find("autoScalingGroup", ref.name())
                        .map(Target::autoScalingGroup)
                        .orElseGet(() -> Target.autoScalingGroup(ref.name()));
    }

    private Target newGroup(NewGroupConfig group) {
        GroupLaunchTemplateArgs.Builder template = GroupLaunchTemplateArgs.builder()
                .version(outputs.findOrPlain("launchTemplateVersion", group.launchTemplateVersion()));
        Output<String> given = outputs.findOrPlain("launchTemplate", group.launchTemplate());
        template = group.templateIsId() ? template.id(given) : template.name(given);
        return Target.newGroup(template.build(), all("subnets", group.subnets()), group.sizing());
    }

    private Output<List<String>> all(String key, List<String> texts) {
        return Output.all(
                texts.stream().map(text -> outputs.findOrPlain(key, text)).toList());
    }

    /** Text is preferred, since the API can check more of it at preview. */
    private void set(String key, Optional<String> value, Consumer<String> asText, Consumer<Output<String>> asOutput) {
        boolean secret = raw.secretKeys().contains(RawConfig.PROJECT + ":" + key);
        value.ifPresent(text -> outputs.find(key, text)
                .or(() -> secret ? Optional.of(Output.ofSecret(text)) : Optional.empty())
                .ifPresentOrElse(asOutput, () -> asText.accept(text)));
    }
}
