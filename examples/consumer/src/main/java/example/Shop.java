package example;

import com.pulumi.Context;
import com.pulumi.Pulumi;
import com.pulumi.aws.Provider;
import com.pulumi.aws.ProviderArgs;
import com.pulumi.aws.autoscaling.Group;
import com.pulumi.aws.autoscaling.GroupArgs;
import com.pulumi.aws.autoscaling.inputs.GroupLaunchTemplateArgs;
import com.pulumi.resources.ComponentResourceOptions;
import dev.gracefuldrain.DrainResources;
import dev.gracefuldrain.GracefulDrainArgs;
import dev.gracefuldrain.GracefulDrainComponent;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.GracefulDrainFleetArgs;
import dev.gracefuldrain.Target;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Placement;
import java.time.Duration;
import java.util.List;

public final class Shop {
    private Shop() {}

    public static void main(String[] args) {
        Pulumi.run(context -> {
            // An SSM agent can take an hour to notice its new rights, so the first update creates no hook.
            Mode mode = context.config().getBoolean("enforce").orElse(false) ? Mode.ENFORCE : Mode.OBSERVE;
            drainWorkers(context, mode);
            drainWebsites(context, mode);
        });
    }

    /** One component, for a group that this program makes. */
    private static void drainWorkers(Context context, Mode mode) {
        Group workers = new Group(
                "workers",
                GroupArgs.builder()
                        .launchTemplate(GroupLaunchTemplateArgs.builder().name("sidekiq-workers").build())
                        .vpcZoneIdentifiers(context.config().require("subnet"))
                        .minSize(1)
                        .maxSize(10)
                        .build());

        GracefulDrainComponent drain = new GracefulDrainComponent(
                "jobs",
                GracefulDrainArgs.builder(Target.autoScalingGroup(workers.name()))
                        .steps(DrainStep.sidekiq())
                        .timeout(Duration.ofMinutes(30))
                        .attachPolicyToRole("sidekiq-workers")
                        .mode(mode)
                        .build());

        context.export("alarmTopic", drain.resources().orElseThrow().alarmTopic());
    }

    /** A fleet, for Beanstalk environments that exist already, through a provider of your own. */
    private static void drainWebsites(Context context, Mode mode) {
        Provider ireland = new Provider("ireland", ProviderArgs.builder().region("eu-west-1").build());

        GracefulDrainFleetArgs.Builder websites = GracefulDrainFleetArgs.builder().dispatcher(Placement.SHARED);
        for (String name : List.of("shop-web", "shop-admin")) {
            websites.environment(
                    name,
                    GracefulDrainArgs.builder(Target.beanstalk(name))
                            .steps(DrainStep.nginx())
                            .attachPolicyToRole("aws-elasticbeanstalk-ec2-role")
                            .mode(mode)
                            .onMissing(OnMissing.SKIP)
                            .build());
        }
        GracefulDrainFleet fleet = new GracefulDrainFleet(
                "websites", websites.build(), ComponentResourceOptions.builder().providers(ireland).build());

        fleet.warnings().forEach(context.log()::warn);

        // Pulumi prints an output when it goes away, which is when this line may be needed.
        fleet.environments().forEach((name, website) -> website.resources()
                .flatMap(DrainResources::runAfterRemoval)
                .ifPresent(line -> context.export("runAfterRemoving-" + name, line)));
    }
}
