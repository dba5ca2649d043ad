package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** How pulumi-aws 6 treats each type. The fields that force a new resource are the ForceNew ones of its schema. */
public enum Kind {
    GROUP("autoscaling/group:Group", "name", "name namePrefix initialLifecycleHooks", "name"),
    /** Not the group: for another group the provider puts the hook again, and forgets the first. */
    HOOK("autoscaling/lifecycleHook:LifecycleHook", "autoscalingGroupName name", "name", "name"),
    SCALING_POLICY("autoscaling/policy:Policy", "autoscalingGroupName name", "autoscalingGroupName name", "name"),
    DASHBOARD("cloudwatch/dashboard:Dashboard", "dashboardName", "dashboardName", ""),
    RULE("cloudwatch/eventRule:EventRule", "name", "name namePrefix eventBusName", "name"),
    TARGET("cloudwatch/eventTarget:EventTarget", "rule targetId", "rule targetId eventBusName", "targetId"),
    LOG_GROUP("cloudwatch/logGroup:LogGroup", "name", "name namePrefix logGroupClass", "name"),
    ALARM("cloudwatch/metricAlarm:MetricAlarm", "name", "name", "name"),
    POLICY("iam/policy:Policy", "name", "name namePrefix path description", "name"),
    ROLE("iam/role:Role", "name", "name namePrefix path", "name"),
    ROLE_POLICY("iam/rolePolicy:RolePolicy", "role name", "role name namePrefix", "name"),
    ATTACHMENT("iam/rolePolicyAttachment:RolePolicyAttachment", "role policyArn", "role policyArn", ""),
    FUNCTION("lambda/function:Function", "name", "name packageType", "name"),
    INVOKE_CONFIG(
            "lambda/functionEventInvokeConfig:FunctionEventInvokeConfig", "functionName", "functionName qualifier", ""),
    LAYER("lambda/layerVersion:LayerVersion", "arn", "*", ""),
    PERMISSION("lambda/permission:Permission", "function statementId", "*", "statementId"),
    OBJECT("s3/bucketObjectv2:BucketObjectv2", "bucket key", "bucket key", "key"),
    BUCKET("s3/bucketV2:BucketV2", "bucket", "bucket bucketPrefix objectLockEnabled", ""),
    BUCKET_POLICY("s3/bucketPolicy:BucketPolicy", "bucket", "bucket", ""),
    TOPIC("sns/topic:Topic", "name", "name namePrefix fifoTopic", "name"),
    QUEUE("sqs/queue:Queue", "name", "name namePrefix fifoQueue", "name"),
    QUEUE_POLICY("sqs/queuePolicy:QueuePolicy", "queueUrl", "queueUrl", ""),
    DOCUMENT("ssm/document:Document", "name", "name", "name");

    private final String token;
    private final String namedBy;
    private final String forceNew;
    private final String autoNamed;

    /** An input that must equal an attribute of something that exists. */
    record Reference(String pointer, Kind kind, String attribute) {}

    Kind(String token, String namedBy, String forceNew, String autoNamed) {
        this.token = "aws:" + token;
        this.namedBy = namedBy;
        this.forceNew = forceNew;
        this.autoNamed = autoNamed;
    }

    static Kind ofUrn(String urn) {
        return Arrays.stream(values())
                .filter(kind -> urn.contains(kind.token + "::"))
                .findFirst()
                .orElseThrow(() -> new Refusal("the stand-in provider does not know the type of " + urn));
    }

    String token() {
        return token;
    }

    /** What AWS knows it by. No two of a kind can share that. */
    String nameOf(JsonNode state) {
        return String.join(
                " ",
                words(namedBy).stream().map(field -> state.path(field).asText()).toList());
    }

    boolean isReplacedFor(String field) {
        return forceNew.equals("*") || words(forceNew).contains(field);
    }

    /** The input that the provider makes up when the program gives none. */
    Optional<String> autoNamed() {
        return words(autoNamed).stream().findFirst();
    }

    List<Reference> references() {
        return switch (this) {
            case HOOK, SCALING_POLICY -> List.of(new Reference("/autoscalingGroupName", GROUP, "name"));
            case TARGET ->
                List.of(
                        new Reference("/rule", RULE, "name"),
                        new Reference("/arn", FUNCTION, "arn"),
                        new Reference("/deadLetterConfig/arn", QUEUE, "arn"));
            case ROLE_POLICY -> List.of(new Reference("/role", ROLE, "name"));
            case ATTACHMENT ->
                List.of(new Reference("/role", ROLE, "name"), new Reference("/policyArn", POLICY, "arn"));
            case FUNCTION ->
                List.of(
                        new Reference("/role", ROLE, "arn"),
                        new Reference("/layers/0", LAYER, "arn"),
                        new Reference("/s3Bucket", BUCKET, "bucket"),
                        new Reference("/s3Key", OBJECT, "key"));
            case INVOKE_CONFIG ->
                List.of(
                        new Reference("/functionName", FUNCTION, "name"),
                        new Reference("/destinationConfig/onFailure/destination", QUEUE, "arn"));
            case PERMISSION -> List.of(new Reference("/function", FUNCTION, "name"));
            case OBJECT, BUCKET_POLICY -> List.of(new Reference("/bucket", BUCKET, "bucket"));
            case QUEUE_POLICY -> List.of(new Reference("/queueUrl", QUEUE, "url"));
            default -> List.of();
        };
    }

    /** What AWS wants removed before it deletes one of these. */
    List<Kind> heldBy() {
        return switch (this) {
            case RULE -> List.of(TARGET);
            case ROLE -> List.of(ROLE_POLICY, ATTACHMENT);
            case POLICY -> List.of(ATTACHMENT);
            default -> List.of();
        };
    }

    private static List<String> words(String text) {
        return Splitter.on(' ').omitEmptyStrings().splitToList(text);
    }
}
