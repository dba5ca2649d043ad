package dev.gracefuldrain.rehearsal.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.gracefuldrain.codegen.Account;
import dev.gracefuldrain.config.DiscoveryRule;
import dev.gracefuldrain.config.GroupSelector;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.spec.GroupRef;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Answers look-ups and adds outputs to resources, as the AWS provider would. */
public record MadeUpAccount(String region, List<ExistingGroup> groups) {
    private static final Set<String> LIST_ARGUMENTS = Set.of("names", "filters");

    /** Regions that opened after pulumi-aws 6 was built. It works in them, but cannot look them up. */
    private static final Set<String> NEWER_REGIONS = Set.of("ap-southeast-6");

    public MadeUpAccount {
        groups = List.copyOf(groups);
    }

    /** An account in which every entry's group exists, and each rule of {@code discover} finds one example. */
    public static MadeUpAccount fitting(RawConfig raw) {
        StackConfig config = StackConfig.parse(raw);
        String region =
                raw.get("aws:region").filter(name -> name.matches("[a-z0-9-]+")).orElse("us-east-1");
        Map<String, ExistingGroup> groups = new LinkedHashMap<>();
        Stream.concat(
                        config.environments().stream()
                                .flatMap(e -> e.existing().stream())
                                .map(MadeUpAccount::group),
                        config.discover().stream().map(DiscoveryRule::selector).flatMap(MadeUpAccount::example))
                .forEach(group -> groups.putIfAbsent(group.name(), group));
        return new MadeUpAccount(region, List.copyOf(groups.values()));
    }

    public Account account() {
        return new Account(partitionOf(region), region, DeployedStack.ACCOUNT);
    }

    public static String partitionOf(String region) {
        return region.startsWith("cn-") ? "aws-cn" : region.startsWith("us-gov-") ? "aws-us-gov" : "aws";
    }

    /** The result of a provider function. A function that the program should never call is refused. */
    public Map<String, Object> invoke(String token, JsonNode args) {
        return switch (token) {
            case "aws:index/getPartition:getPartition" ->
                Map.of("partition", account().partition());
            case "aws:index/getRegion:getRegion" -> {
                if (NEWER_REGIONS.contains(region)) {
                    throw new IllegalArgumentException("finding Region by name: region not found for name " + region);
                }
                yield Map.of("name", region);
            }
            case "aws:index/getCallerIdentity:getCallerIdentity" -> Map.of("accountId", DeployedStack.ACCOUNT);
            case "aws:autoscaling/getAmiIds:getAmiIds" -> Map.of("id", region, "names", list(args));
            case "aws:autoscaling/getGroup:getGroup" ->
                describe(args.path("name").asText());
            default -> throw new IllegalArgumentException("The made-up account has no function " + token);
        };
    }

    /** The inputs, with {@code id}, {@code arn} and whatever else the provider computes and the program reads. */
    public ObjectNode outputs(String type, JsonNode inputs) {
        ObjectNode out = JsonNodeFactory.instance.objectNode();
        inputs.properties().forEach(input -> out.set(input.getKey(), input.getValue()));
        Account account = account();
        String name = inputs.path("name").asText();
        String hash = Hashing.sha256()
                .hashString(inputs.toString(), StandardCharsets.UTF_8)
                .toString();
        UUID uuid = UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8));
        String iam = "arn:" + account.partition() + ":iam::" + account.id() + ":";
        String path = inputs.path("path").asText("/");
        out.put("id", name.isEmpty() ? hash.substring(0, 16) : name);
        return switch (type.substring(0, type.lastIndexOf(':'))) {
            case "aws:iam/role" -> out.put("arn", iam + "role" + path + name);
            case "aws:iam/policy" -> out.put("arn", iam + "policy" + path + name);
            case "aws:ssm/document" -> out.put("arn", account.arn("ssm", "document/" + name));
            case "aws:sns/topic" -> out.put("arn", account.arn("sns", name));
            case "aws:sqs/queue" ->
                out.put("arn", account.arn("sqs", name))
                        .put("url", "https://sqs." + region + ".amazonaws.com/" + account.id() + "/" + name);
            case "aws:cloudwatch/eventRule" -> out.put("arn", account.arn("events", "rule/" + name));
            case "aws:cloudwatch/logGroup" -> out.put("arn", account.arn("logs", "log-group:" + name));
            case "aws:cloudwatch/metricAlarm" -> out.put("arn", account.arn("cloudwatch", "alarm:" + name));
            case "aws:lambda/function" ->
                out.put("arn", account.arn("lambda", "function:" + name))
                        .put("lastModified", "2026-01-01T00:00:00.000+0000");
            case "aws:lambda/layerVersion" ->
                out.put(
                        "arn",
                        account.arn(
                                "lambda",
                                "layer:" + inputs.path("layerName").asText() + ":"
                                        + (1 + Integer.parseInt(hash, 0, 6, 16))));
            case "aws:s3/bucketV2" -> {
                String bucket = inputs.path("bucketPrefix").asText() + "20260101000000000000000001";
                yield out.put("bucket", bucket).put("id", bucket);
            }
            case "aws:autoscaling/group" ->
                out.put(
                        "arn",
                        account.arn("autoscaling", "autoScalingGroup:" + uuid + ":autoScalingGroupName/" + name));
            case "aws:autoscaling/policy" ->
                out.put(
                        "arn",
                        account.arn(
                                "autoscaling",
                                "scalingPolicy:" + uuid + ":autoScalingGroupName/"
                                        + inputs.path("autoscalingGroupName").asText() + ":policyName/" + name));
            default -> out;
        };
    }

    private List<String> list(JsonNode args) {
        args.fieldNames().forEachRemaining(field -> {
            if (!LIST_ARGUMENTS.contains(field)) {
                throw new IllegalArgumentException("getAmiIds has no argument " + field);
            }
        });
        List<String> names = texts(args.path("names"));
        Stream<ExistingGroup> found = groups.stream().filter(group -> names.isEmpty() || names.contains(group.name()));
        for (JsonNode filter : args.path("filters")) {
            String name = filter.path("name").asText();
            List<String> values = texts(filter.path("values"));
            if (name.equals("tag-key")) {
                found = found.filter(group -> values.stream().anyMatch(group.tags()::containsKey));
            } else if (name.startsWith("tag:")) {
                String key = name.substring("tag:".length());
                found = found.filter(group -> group.tags().containsKey(key)
                        && values.contains(group.tags().get(key)));
            } else {
                throw new IllegalArgumentException("The made-up account has no filter " + name);
            }
        }
        return found.map(ExistingGroup::name).toList();
    }

    private Map<String, Object> describe(String name) {
        ExistingGroup group =
                groups.stream().filter(g -> g.name().equals(name)).findFirst().orElseThrow();
        return Map.of(
                "name",
                name,
                "tags",
                group.tags().entrySet().stream()
                        .map(tag -> Map.of("key", tag.getKey(), "value", tag.getValue()))
                        .toList());
    }

    private static List<String> texts(JsonNode list) {
        return Streams.stream(list).map(JsonNode::asText).toList();
    }

    private static ExistingGroup group(GroupRef ref) {
        return ref.beanstalk() ? ExistingGroup.beanstalk(ref.name(), 0) : new ExistingGroup(ref.name(), Map.of());
    }

    private static Stream<ExistingGroup> example(GroupSelector rule) {
        String name = rule.names().stream().findFirst().orElse("discovered-*").replace("*", "example");
        boolean beanstalk = rule.beanstalk().orElse(true) && name.matches(GroupRef.BEANSTALK_NAME);
        return name.length() > 255
                ? Stream.empty()
                : Stream.of(group(new GroupRef(name, beanstalk)).tagged(rule.tags()));
    }
}
