package dev.gracefuldrain.config;

import static dev.gracefuldrain.config.Key.optional;
import static dev.gracefuldrain.config.Key.required;
import static dev.gracefuldrain.config.Shape.FLAG;
import static dev.gracefuldrain.config.Shape.NUMBER;
import static dev.gracefuldrain.config.Shape.OUTPUT;
import static dev.gracefuldrain.config.Shape.TEXT;
import static dev.gracefuldrain.config.Shape.WHOLE_NUMBER;
import static dev.gracefuldrain.config.Shape.output;

import com.google.common.base.CaseFormat;
import dev.gracefuldrain.config.Shape.Block;
import dev.gracefuldrain.config.Shape.Choice;
import dev.gracefuldrain.config.Shape.ListOf;
import dev.gracefuldrain.config.Shape.MapOf;
import dev.gracefuldrain.spec.LifecycleActionResult;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.spec.StepOption;
import dev.gracefuldrain.spec.StepType;
import java.util.List;
import java.util.stream.Stream;

/** Every config key. The readers refuse any other, and the Pulumi package's schema and SDK are made from these. */
public final class Keys {
    private static final Shape TAGS = new MapOf(OUTPUT);
    private static final Shape TOPIC = output("arn:aws:sns:not-known-yet:000000000000:topic-#");

    public static final Block SETTINGS = block(
            "Settings",
            optional(
                    "steps", new ListOf(new Shape.Step()), "What to drain. The default is auto, which finds the work."),
            optional(
                    "ignore",
                    new ListOf(TEXT),
                    "Regexes for what neither auto nor the check for uncovered work heeds."),
            optional("timeout", TEXT, "The longest wait for work, like 90s, 10m or 1h30m."),
            optional("heartbeatTimeout", TEXT, "The hook's heartbeat timeout, which otherwise follows from timeout."),
            optional(
                    "lifecycleActionResult",
                    words(LifecycleActionResult.values()),
                    "How a drain is completed. ABANDON cuts other hooks short."),
            optional(
                    "attachPolicyToRole",
                    OUTPUT,
                    "The name of the instances' role, which is given what they need. The text false takes back a default."),
            optional("after", new ListOf(OUTPUT), "Shell lines to run once the work has ended."),
            optional("afterTimeout", TEXT, "The limit on all after lines together, like 5m."),
            optional("drainOnSpotInterruption", FLAG, "Whether to drain from a spot instance's warning too."),
            optional("scriptLogs", FLAG, "Whether the script's output goes to CloudWatch Logs."),
            optional("allowQuiet", FLAG, "Whether an operator may quiet the workers of instances that are in service."),
            optional("mode", camelCase(Mode.values()), "How much to deploy. observe deploys all but the hook."),
            optional("onMissing", camelCase(OnMissing.values()), "What to do if the group is not found."),
            optional(
                    "alarmTopic",
                    TOPIC,
                    "The ARN of the SNS topic for this environment's alerts, in place of the stack's."),
            optional(
                    "alarmTags",
                    new ListOf(TEXT),
                    "Up to 7 keys of tags that go with each alert, as SNS message attributes."),
            optional("accept", new ListOf(TEXT), "The names of doctor's findings that the team has accepted."),
            optional("tags", TAGS, "Tags for this environment's own resources."));

    public static final Block BACKLOG = block(
            "Backlog",
            required("namespace", OUTPUT, "The metric's namespace."),
            required("metric", OUTPUT, "The metric's name."),
            optional("dimensions", new MapOf(OUTPUT), "The metric's dimensions."),
            required("scaleOutAbove", NUMBER, "The backlog above which the group grows."),
            required("scaleInBelow", NUMBER, "The backlog below which the group shrinks."));

    public static final Block NEW_GROUP = block(
            "NewGroup",
            required("launchTemplate", OUTPUT, "The launch template's id or name."),
            optional("launchTemplateVersion", output("#"), "A number, $Latest or $Default."),
            required("subnets", new ListOf(output("subnet-not-known-yet-#")), "The subnets' ids."),
            required("minSize", WHOLE_NUMBER, "The fewest instances."),
            required("maxSize", WHOLE_NUMBER, "The most instances."),
            optional("desiredCapacity", WHOLE_NUMBER, "The capacity at creation. No update resets it."),
            optional("scaleOn", BACKLOG, "A backlog metric that you publish each minute."));

    /** An entry has at most one of these. */
    public static final Block TARGETS = block(
            "Target",
            optional(
                    "beanstalkEnvironment",
                    OUTPUT,
                    "The target: a Beanstalk environment's name. With no target, the environment's key is that name."),
            optional("autoScalingGroup", OUTPUT, "The target: an Auto Scaling group's name."),
            optional("newGroup", NEW_GROUP, "The target: a group to create."));

    public static final Block ENVIRONMENT = new Block(
            "Environment",
            Stream.of(
                            TARGETS.keys(),
                            SETTINGS.keys(),
                            List.of(optional(
                                    "renamedFrom",
                                    TEXT,
                                    "The key that this was first deployed under. Its resources and hook stay.")))
                    .flatMap(List::stream)
                    .toList());

    public static final Block DISCOVERY_RULE = block(
            "DiscoveryRule",
            optional("tags", new MapOf(TEXT), "Tags that the group must all have."),
            optional("name", new ListOf(TEXT), "Patterns of names, where * is any text."),
            optional("exclude", new ListOf(TEXT), "Patterns of names to leave out."),
            optional("only", new Choice(List.of("beanstalk", "groups")), "The one kind of target to add."),
            optional("settings", SETTINGS, "Keys for what this rule finds, over defaults."));

    public static final Block QUOTAS = block(
            "Quotas",
            optional("rules", WHOLE_NUMBER, "EventBridge rules on the default bus."),
            optional("documents", WHOLE_NUMBER, "SSM documents."),
            optional("policiesPerRole", WHOLE_NUMBER, "Managed policies on one role."),
            optional("groups", WHOLE_NUMBER, "Auto Scaling groups."));

    /** The stack's keys that hold for every resource, and so for a component that stands alone too. */
    public static final Block COMMON = block(
            "Common",
            optional("tags", TAGS, "Tags for every resource that takes them."),
            optional(
                    "permissionsBoundary",
                    output("arn:aws:iam::000000000000:policy/not-known-yet-#"),
                    "The ARN of the boundary policy for each dispatcher's role."),
            optional("rolePath", TEXT, "The IAM path of roles and managed policies."),
            optional("logRetentionDays", WHOLE_NUMBER, "How long the dispatcher's and the script's logs are kept."),
            optional("alarmTopic", TOPIC, "The ARN of the SNS topic for alarms. Without it, one is created."),
            optional(
                    "kmsKey",
                    output("arn:aws:kms:not-known-yet:000000000000:key/#"),
                    "The ARN of a KMS key for the topic, the queue and the log groups."));

    public static final Block STACK = new Block(
            "Stack",
            Stream.concat(
                            Stream.of(
                                    optional("environments", new MapOf(ENVIRONMENT), "The environments, by key."),
                                    optional("defaults", SETTINGS, "Keys for every environment."),
                                    optional(
                                            "discover",
                                            new ListOf(DISCOVERY_RULE),
                                            "Rules that add the groups which match them at each update."),
                                    optional(
                                            "dispatcher",
                                            camelCase(Placement.values()),
                                            "Whether each environment has a dispatcher, or all share one."),
                                    optional("quotas", QUOTAS, "Quotas that AWS has raised for this account.")),
                            COMMON.keys().stream())
                    .toList());

    private Keys() {}

    /** The keys of one type of step, when it is written as a map. */
    public static Block step(StepType type) {
        Stream<Key> options = type.options().stream()
                .map(option -> new Key(
                        option.key(),
                        shape(option),
                        option.required(),
                        "See " + type.name() + " in docs/workloads.md."));
        Key name = required(
                "type",
                new Choice(List.of(type.name())),
                "Quiet: " + type.description().quiet() + ". Idle: "
                        + type.description().idle() + ".");
        return new Block(
                CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, type.name()) + "Step",
                Stream.concat(options, Stream.of(name)).toList());
    }

    private static Shape shape(StepOption option) {
        return switch (option.kind()) {
            case TEXT -> TEXT;
            case SHELL_LINE -> OUTPUT;
            case NUMBER -> WHOLE_NUMBER;
            case SIGNAL -> words(Signal.values());
            case FLAG -> FLAG;
        };
    }

    private static Block block(String name, Key... keys) {
        return new Block(name, List.of(keys));
    }

    private static Shape words(Enum<?>[] constants) {
        return new Choice(Stream.of(constants).map(Enum::toString).toList());
    }

    private static Shape camelCase(Enum<?>[] constants) {
        return new Choice(Stream.of(constants).map(Keys::inCamelCase).toList());
    }

    static String inCamelCase(Enum<?> constant) {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, constant.name());
    }
}
