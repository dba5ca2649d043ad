package dev.gracefuldrain.rehearsal.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.events.RuleTarget;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.lambda.Configuration;
import dev.gracefuldrain.rehearsal.aws.lambda.LambdaFunction;
import dev.gracefuldrain.rehearsal.aws.monitoring.Alarm;
import dev.gracefuldrain.rehearsal.aws.monitoring.Metric;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Creates a stack's registered resources in a local AWS. Types that play no part in a drain are passed over. */
final class Deployment {
    private final LocalAws aws;
    private final DeployedStack stack;
    private final Map<String, Policy> managedPolicies = new HashMap<>();
    private final Map<String, Path> objects = new HashMap<>();
    private final Map<String, Map<String, String>> layers = new HashMap<>();

    Deployment(LocalAws aws, DeployedStack stack) {
        this.aws = aws;
        this.stack = stack;
    }

    void apply() {
        stack.groups().forEach(group -> groupIfAbsent(group.name(), group.tags()));
        each("autoscaling/group:Group", this::group);
        each("iam/policy:Policy", in -> managedPolicies.put(text(in, "arn"), Policy.parse(text(in, "policy"))));
        each("iam/role:Role", this::role);
        each(
                "iam/rolePolicy:RolePolicy",
                in -> aws.iam().role(text(in, "role")).putPolicy(text(in, "name"), Policy.parse(text(in, "policy"))));
        each(
                "iam/rolePolicyAttachment:RolePolicyAttachment",
                in -> aws.iam()
                        .role(text(in, "role"))
                        .attach(text(in, "policyArn"), existing(managedPolicies, "policy", text(in, "policyArn"))));
        each("cloudwatch/logGroup:LogGroup", in -> aws.logs().groups().add(text(in, "name")));
        each("sqs/queue:Queue", in -> aws.sqs().queues().add(queueArn(text(in, "name"))));
        each(
                "sqs/queuePolicy:QueuePolicy",
                in -> aws.sqs().policies().put(queueArn(text(in, "queueUrl")), Policy.parse(text(in, "policy"))));
        each("sns/topic:Topic", in -> aws.sns().topics().add(aws.account().arn("sns", text(in, "name"))));
        each("cloudwatch/logGroup:LogGroup", in -> encrypt(in, "name", "kmsKeyId"));
        each("sqs/queue:Queue", in -> encrypt(in, "arn", "kmsMasterKeyId"));
        each("sns/topic:Topic", in -> encrypt(in, "arn", "kmsMasterKeyId"));
        each("iam/rolePolicy:RolePolicy", this::teamTopics);
        each("cloudwatch/metricAlarm:MetricAlarm", this::alarm);
        each("ssm/document:Document", in -> aws.ssm().putDocument(text(in, "name"), text(in, "content")));
        each(
                "s3/bucketObjectv2:BucketObjectv2",
                in -> objects.put(text(in, "bucket") + "/" + text(in, "key"), Path.of(text(in, "source/path"))));
        each("lambda/layerVersion:LayerVersion", this::layer);
        each("lambda/function:Function", this::function);
        each(
                "lambda/functionEventInvokeConfig:FunctionEventInvokeConfig",
                in -> function(text(in, "functionName"))
                        .configureAsync(
                                in.path("maximumRetryAttempts").asInt(2),
                                optional(in, "destinationConfig/onFailure/destination")));
        each(
                "lambda/permission:Permission",
                in -> function(text(in, "function"))
                        .permissions()
                        .add(new LambdaFunction.Permission(
                                text(in, "action"), text(in, "principal"), optional(in, "sourceArn"))));
        each(
                "cloudwatch/eventRule:EventRule",
                in -> aws.eventBridge()
                        .putRule(text(in, "name"), optional(in, "eventPattern"), optional(in, "scheduleExpression"))
                        .setEnabled(!in.path("state").asText().equals("DISABLED")));
        each(
                "cloudwatch/eventTarget:EventTarget",
                in -> existing(aws.eventBridge().rules(), "rule", text(in, "rule"))
                        .putTarget(new RuleTarget(
                                in.path("targetId").asText("target"),
                                text(in, "arn"),
                                optional(in, "deadLetterConfig/arn"))));
        each("autoscaling/lifecycleHook:LifecycleHook", this::hook);
    }

    private void each(String type, Consumer<JsonNode> create) {
        for (RegisteredResource resource : stack.ofType("aws:" + type)) {
            ObjectNode inputs = Json.object();
            for (String generated : List.of("name", "arn")) {
                optional(resource.outputs(), generated).ifPresent(value -> inputs.put(generated, value));
            }
            resource.inputs().properties().forEach(field -> inputs.set(field.getKey(), field.getValue()));
            try {
                create.accept(inputs);
            } catch (AwsError | IllegalArgumentException e) {
                throw new DeploymentException(resource, e);
            }
        }
    }

    private void encrypt(JsonNode in, String knownBy, String keyInput) {
        optional(in, keyInput).ifPresent(key -> {
            if (in.has("sqsManagedSseEnabled")) {
                throw new IllegalArgumentException(keyInput + " conflicts with sqsManagedSseEnabled");
            }
            aws.kms().encrypt(text(in, knownBy), key);
        });
    }

    private void group(JsonNode in) {
        Map<String, String> tags = new HashMap<>();
        in.path("tags").forEach(tag -> tags.put(text(tag, "key"), text(tag, "value")));
        groupIfAbsent(text(in, "name"), tags);
    }

    private void groupIfAbsent(String name, Map<String, String> tags) {
        if (aws.autoScaling().find(name).isEmpty()) {
            aws.autoScaling().createGroup(name, tags);
        }
    }

    /** A boundary from outside the stack cannot be read, so it limits nothing here. */
    private void role(JsonNode in) {
        Role role = aws.iam().role(text(in, "name"), in.path("path").asText("/"));
        role.trust(Policy.parse(text(in, "assumeRolePolicy")));
        optional(in, "permissionsBoundary").map(managedPolicies::get).ifPresent(role::limitTo);
    }

    private void alarm(JsonNode in) {
        List<JsonNode> watched =
                in.has("metricName") ? List.of(in) : in.path("metricQueries").findValues("metric");
        if (watched.isEmpty()) {
            throw new IllegalArgumentException("it watches no metric");
        }
        List<Metric> metrics = watched.stream()
                .map(each -> new Metric(
                        text(each, "namespace"), text(each, "metricName"), Json.textMap(each.path("dimensions"))))
                .toList();
        String statistic = in.path("statistic").asText();
        List<String> actions = Json.texts(in.path("alarmActions"));
        aws.cloudWatch()
                .alarms()
                .put(
                        text(in, "name"),
                        new Alarm(
                                text(in, "name"),
                                metrics,
                                statistic,
                                text(in, "comparisonOperator"),
                                in.path("threshold").asDouble(),
                                actions));
        // A topic that the config names was there before the stack.
        if (stack.ofType("aws:sns/topic:Topic").isEmpty()) {
            actions.stream()
                    .filter(arn -> arn.contains(":sns:"))
                    .forEach(aws.sns().topics()::add);
        }
    }

    /** A policy lists the stack's topic first. The others are those that entries name, and were there before it. */
    private void teamTopics(JsonNode in) {
        Json.items(Json.parse(text(in, "policy")).path("Statement")).stream()
                .filter(statement -> Json.texts(statement.path("Action")).contains("sns:Publish"))
                .flatMap(statement ->
                        Json.texts(statement.path("Resource")).stream().skip(1))
                .forEach(aws.sns().topics()::add);
    }

    private void layer(JsonNode in) {
        Map<String, String> files = new HashMap<>();
        in.at("/code/assets").properties().forEach(file -> files.put(file.getKey(), text(file.getValue(), "text")));
        layers.put(text(in, "arn"), files);
    }

    private void function(JsonNode in) {
        String name = text(in, "name");
        Map<String, String> layerFiles = new HashMap<>();
        Json.texts(in.path("layers")).forEach(arn -> layerFiles.putAll(existing(layers, "layer", arn)));
        aws.lambda()
                .create(new Configuration(
                        name,
                        aws.iam().find(text(in, "role")).orElseThrow(() -> missing("role", text(in, "role"))),
                        text(in, "handler"),
                        text(in, "runtime"),
                        in.path("memorySize").asInt(128),
                        Duration.ofSeconds(in.path("timeout").asInt(3)),
                        Json.textMap(in.at("/environment/variables")),
                        optional(in, "code/path")
                                .map(Path::of)
                                .orElseGet(() ->
                                        existing(objects, "object", text(in, "s3Bucket") + "/" + text(in, "s3Key"))),
                        layerFiles,
                        optional(in, "loggingConfig/logGroup").orElse("/aws/lambda/" + name)));
    }

    private LambdaFunction function(String nameOrArn) {
        return aws.lambda().find(nameOrArn).orElseThrow(() -> missing("function", nameOrArn));
    }

    private void hook(JsonNode in) {
        aws.autoScaling()
                .group(text(in, "autoscalingGroupName"))
                .putHook(new Hook(
                        text(in, "name"),
                        text(in, "lifecycleTransition"),
                        Duration.ofSeconds(in.path("heartbeatTimeout").asInt(3600)),
                        in.path("defaultResult").asText("ABANDON"),
                        optional(in, "notificationMetadata")));
    }

    private String queueArn(String nameOrUrl) {
        String name = nameOrUrl.substring(nameOrUrl.lastIndexOf('/') + 1);
        if (!name.matches("[\\w-]{1,80}")) {
            throw new IllegalArgumentException("the queue name " + name + " must be 1-80 letters, digits, - and _");
        }
        return aws.account().arn("sqs", name);
    }

    private static <T> T existing(Map<String, T> all, String kind, String name) {
        return Optional.ofNullable(all.get(name)).orElseThrow(() -> missing(kind, name));
    }

    private static IllegalArgumentException missing(String kind, String name) {
        return new IllegalArgumentException("the " + kind + " " + name + " does not exist");
    }

    private static Optional<String> optional(JsonNode in, String path) {
        return Json.text(in.at("/" + path));
    }

    private static String text(JsonNode in, String path) {
        return optional(in, path)
                .orElseThrow(() -> new IllegalArgumentException("it has no " + path.replace('/', '.')));
    }
}
