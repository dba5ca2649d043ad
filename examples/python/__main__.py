"""Drains one website by name, and every Beanstalk worker environment."""

import pulumi
import pulumi_graceful_drain as drain

# An SSM agent can take an hour to notice its new rights, so the first update makes no hooks.
mode = "enforce" if pulumi.Config().get_bool("enforce") else "observe"

fleet = drain.GracefulDrainFleet(
    "websites",
    dispatcher="shared",
    defaults=drain.SettingsArgs(attach_policy_to_role="aws-elasticbeanstalk-ec2-role", mode=mode),
    environments={
        "shop-web": drain.EnvironmentArgs(
            steps=["nginx", drain.StepArgs(type="process", pid_file="/run/indexer.pid")],
        ),
    },
    discover=[
        drain.DiscoveryRuleArgs(
            name=["*-worker"],
            only="beanstalk",
            settings=drain.SettingsArgs(steps=["beanstalkWorker"], timeout="1h"),
        ),
    ],
)

pulumi.export("alarmTopic", fleet.alarm_topic)
# Pulumi prints an output when it goes away, which is when these lines may be needed.
pulumi.export("runAfterRemoval", fleet.run_after_removal)
