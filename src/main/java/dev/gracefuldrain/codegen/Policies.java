package dev.gracefuldrain.codegen;

import static dev.gracefuldrain.codegen.Statement.allow;

import dev.gracefuldrain.spec.GroupRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a stack's roles may do.
 *
 * @param kmsKey the ARN of the user's key for the topic, the queue and the log groups
 */
public record Policies(Account account, Layout layout, Optional<String> kmsKey) {
    /** What a drain script calls on its own group. */
    public static final List<String> LIFECYCLE_ACTIONS =
            List.of("autoscaling:RecordLifecycleActionHeartbeat", "autoscaling:CompleteLifecycleAction");

    /** Run Command alone. AWS's managed policy for it would also open all of Parameter Store. */
    public static final List<String> AGENT_ACTIONS = List.of(
            "ssm:UpdateInstanceInformation",
            "ssmmessages:CreateControlChannel",
            "ssmmessages:CreateDataChannel",
            "ssmmessages:OpenControlChannel",
            "ssmmessages:OpenDataChannel",
            "ec2messages:AcknowledgeMessage",
            "ec2messages:DeleteMessage",
            "ec2messages:FailMessage",
            "ec2messages:GetEndpoint",
            "ec2messages:GetMessages",
            "ec2messages:SendReply");

    /** The dispatcher's reads. IAM offers no narrower resource than {@code *} for any of them. */
    public static final List<String> READ_ACTIONS = List.of(
            "autoscaling:DescribeAutoScalingGroups",
            "autoscaling:DescribeAutoScalingInstances",
            "autoscaling:DescribeLifecycleHooks",
            "autoscaling:DescribeScalingActivities",
            "autoscaling:DescribeWarmPool",
            "ec2:DescribeInstances",
            "elasticloadbalancing:DescribeLoadBalancerAttributes",
            "elasticloadbalancing:DescribeTargetGroupAttributes",
            "ssm:DescribeInstanceInformation",
            "ssm:GetCommandInvocation",
            "ssm:ListCommands");

    /** What AWS lists for whoever writes to an encrypted log group. That covers a topic and a queue too. */
    public static final List<String> KEY_ACTIONS =
            List.of("kms:Decrypt", "kms:Describe*", "kms:Encrypt", "kms:GenerateDataKey*", "kms:ReEncrypt*");

    public static final String VIA_SERVICE = "kms:ViaService";

    private static final List<String> ANYTHING = List.of("*");
    private static final String SEND = "ssm:SendCommand";
    private static final String BEANSTALK_KEY = "aws:ResourceTag/" + GroupRef.BEANSTALK_TAG;

    /** What instances need: to take commands, ship the script's output, and report on their own drain. */
    public RoleRights instances() {
        List<Statement> fixed = List.of(
                allow(AGENT_ACTIONS, ANYTHING),
                allow(List.of("logs:DescribeLogGroups"), ANYTHING),
                // The agent always tries to create the group, and drops the output if it may not.
                allow(
                        List.of(
                                "logs:CreateLogGroup",
                                "logs:CreateLogStream",
                                "logs:DescribeLogStreams",
                                "logs:PutLogEvents"),
                        logGroup(layout.scriptLogGroup())));
        return new RoleRights(withKey(fixed, "logs"), groups -> {
            List<Statement> reach = new ArrayList<>();
            List<String> environments = names(groups, true);
            if (!environments.isEmpty()) {
                reach.add(allow(LIFECYCLE_ACTIONS, List.of(group("*")))
                        .when("StringEquals", BEANSTALK_KEY, environments));
            }
            List<String> plain = names(groups, false);
            if (!plain.isEmpty()) {
                reach.add(
                        allow(LIFECYCLE_ACTIONS, plain.stream().map(this::group).toList()));
            }
            return reach;
        });
    }

    /** What the dispatcher that serves this environment needs. */
    public RoleRights dispatcher(String id, List<String> alarmTopics) {
        String document = layout.shared() ? layout.sharedDocumentPrefix() + "*" : layout.document(id, "");
        // The library is always allowed, since an update changes the policy before the function.
        List<String> documents = Stream.of(document, layout.drainLibraryPrefix() + "*")
                .map(name -> account.arn("ssm", "document/" + name))
                .toList();
        List<Statement> fixed = List.of(
                allow(READ_ACTIONS, ANYTHING),
                // This statement stands alone, since a tag condition would be tested against the document too.
                allow(List.of(SEND), documents),
                allow(List.of("sns:Publish"), alarmTopics),
                allow(List.of("sqs:SendMessage"), List.of(account.arn("sqs", layout.deadLetterQueue()))),
                allow(List.of("logs:CreateLogStream", "logs:PutLogEvents"), logGroup(layout.dispatcherLogGroup(id))));
        return new RoleRights(withKey(fixed, "logs", "sns", "sqs"), this::dispatcherReach);
    }

    public static String lambdaTrust() {
        return Statement.policy(List.of(new Statement(Map.of("Effect", "Allow", "Action", "sts:AssumeRole"))
                .forService("lambda.amazonaws.com")));
    }

    /** KMS names a service with this suffix in every partition. */
    public static String serviceInKms(String service, Account account) {
        return service + "." + account.region() + ".amazonaws.com";
    }

    /** Only through these services, so that the role cannot decrypt whatever else the key protects. */
    private List<Statement> withKey(List<Statement> statements, String... services) {

        List<String> through = Stream.of(services)
                .map(service -> serviceInKms(service, account))
                .toList();
        Optional<Statement> use =
                kmsKey.map(key -> allow(KEY_ACTIONS, List.of(key)).when("StringEquals", VIA_SERVICE, through));
        return Stream.concat(statements.stream(), use.stream()).toList();
    }

    private List<Statement> dispatcherReach(List<GroupRef> groups) {
        List<Statement> reach = new ArrayList<>();
        String instances = account.arn("ec2", "instance/*");
        List<String> environments = names(groups, true);
        if (!environments.isEmpty()) {
            // The tag outlives a rebuild. All actions share one statement, so that a fleet's names are listed once.
            List<String> actions = Stream.concat(
                            LIFECYCLE_ACTIONS.stream(), Stream.of("autoscaling:PutLifecycleHook", SEND))
                    .toList();
            reach.add(allow(actions, List.of(group("*"), instances)).when("StringEquals", BEANSTALK_KEY, environments));
        }
        List<String> plain = names(groups, false);
        if (!plain.isEmpty()) {
            reach.add(allow(LIFECYCLE_ACTIONS, plain.stream().map(this::group).toList()));
            reach.add(allow(List.of(SEND), List.of(instances))
                    .when("StringEquals", "ssm:resourceTag/aws:autoscaling:groupName", plain));
        }
        return reach;
    }

    private String group(String name) {
        return account.arn("autoscaling", "autoScalingGroup:*:autoScalingGroupName/" + name);
    }

    private List<String> logGroup(String name) {
        return List.of(account.arn("logs", "log-group:" + name + ":*"));
    }

    private static List<String> names(List<GroupRef> groups, boolean beanstalk) {
        return groups.stream()
                .filter(group -> group.beanstalk() == beanstalk)
                .map(group -> Statement.literal(group.name()))
                .toList();
    }
}
