package dev.gracefuldrain.operations.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.events.Rule;
import dev.gracefuldrain.rehearsal.aws.lambda.Configuration;
import dev.gracefuldrain.rehearsal.aws.lambda.LambdaFunction;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Loopback;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The reads of EventBridge and Lambda. */
public final class WiringApis implements AutoCloseable {
    private static final Service EVENTS = new Service("events", Protocol.JSON, "AWSEvents");
    private static final Service LAMBDA = new Service("lambda", Protocol.REST_JSON, "2015-03-31");

    /** By function. These change what is read, not how the function runs. */
    public final Map<String, Integer> reservedConcurrency = new ConcurrentHashMap<>();

    public final Map<String, String> functionStates = new ConcurrentHashMap<>();

    /** By rule. */
    public final Map<String, String> inputPaths = new ConcurrentHashMap<>();

    private final LocalAws aws;
    private final Loopback layers;

    public WiringApis(LocalAws aws) {
        this.aws = aws;
        layers = new Loopback(aws.account(), exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try (ZipOutputStream zip = new ZipOutputStream(exchange.getResponseBody())) {
                for (Map.Entry<String, String> file : function(
                                exchange.getRequestURI().getPath().substring(1))
                        .configuration()
                        .layerFiles()
                        .entrySet()) {
                    zip.putNextEntry(new ZipEntry(file.getKey()));
                    zip.write(file.getValue().getBytes(UTF_8));
                }
            }
        });
        aws.api().add(EVENTS, "ListRules", this::rules);
        aws.api().add(EVENTS, "ListTargetsByRule", this::targets);
        rest("GetFunction", "GET /2015-03-31/functions/{FunctionName}", this::describe);
        rest("GetPolicy", "GET /2015-03-31/functions/{FunctionName}/policy", this::policy);
        // GetLayerVersionByArn, under the name that IAM knows it by.
        rest(
                "GetLayerVersion",
                "GET /2018-10-31/layers",
                request -> Fields.of(
                        "Content",
                        Fields.of(
                                "Location",
                                layers.uri() + "/"
                                        + Splitter.on(':')
                                                .splitToList(request.text("Arn"))
                                                .get(6))));
    }

    private void rest(String action, String route, Function<Request, Fields> handler) {
        aws.api().add(LAMBDA, action, handler::apply);
        aws.api().route(LAMBDA, action, route);
    }

    private Fields rules(Request request) {
        List<Rule> found = new TreeMap<>(aws.eventBridge().rules())
                .values().stream()
                        .filter(rule -> rule.name()
                                .startsWith(request.optional("NamePrefix").orElse("")))
                        .toList();
        return request.page(
                "Rules",
                found,
                request.number("Limit", 1, 100).orElse(100),
                rule -> Fields.of("Name", rule.name())
                        .and("Arn", rule.arn())
                        .and("State", rule.isEnabled() ? "ENABLED" : "DISABLED")
                        .and("EventPattern", rule.pattern())
                        .and("ScheduleExpression", rule.schedule()));
    }

    private Fields targets(Request request) {
        Rule rule = Optional.ofNullable(aws.eventBridge().rules().get(request.text("Rule")))
                .orElseThrow(() -> new AwsError("ResourceNotFoundException", "The rule does not exist."));
        return Fields.of(
                "Targets",
                rule.targets().values().stream()
                        .map(target -> Fields.of("Id", target.id())
                                .and("Arn", target.arn())
                                .and("InputPath", Optional.ofNullable(inputPaths.get(rule.name()))))
                        .toList());
    }

    private Fields describe(Request request) {
        LambdaFunction function = function(request.text("FunctionName"));
        Configuration configuration = function.configuration();
        Fields layer = Fields.of("Arn", aws.account().arn("lambda", "layer:" + function.name() + ":1"));
        return Fields.of(
                        "Configuration",
                        Fields.of("FunctionArn", function.arn())
                                .and("Role", configuration.role().arn())
                                .and("State", functionStates.getOrDefault(function.name(), "Active"))
                                .and("Environment", Fields.of("Variables", configuration.variables()))
                                .and("Layers", configuration.layerFiles().isEmpty() ? List.of() : List.of(layer)))
                .and(
                        "Concurrency",
                        Optional.ofNullable(reservedConcurrency.get(function.name()))
                                .map(most -> Fields.of("ReservedConcurrentExecutions", most)));
    }

    private Fields policy(Request request) {
        LambdaFunction function = function(request.text("FunctionName"));
        if (function.permissions().isEmpty()) {
            throw new AwsError(404, "ResourceNotFoundException", "The resource you requested does not exist.");
        }
        List<Map<String, Object>> statements = function.permissions().stream()
                .map(permission -> Map.<String, Object>of(
                        "Effect", "Allow",
                        "Principal", Map.of("Service", permission.principal()),
                        "Action", permission.action(),
                        "Resource", function.arn(),
                        "Condition",
                                permission
                                        .sourceArn()
                                        .map(arn -> Map.of("ArnLike", Map.of("AWS:SourceArn", arn)))
                                        .orElse(Map.of())))
                .toList();
        return Fields.of(
                "Policy",
                Json.of(Map.of("Version", "2012-10-17", "Statement", statements))
                        .toString());
    }

    private LambdaFunction function(String name) {
        return aws.lambda()
                .find(name)
                .orElseThrow(() -> new AwsError(404, "ResourceNotFoundException", "Function not found: " + name));
    }

    @Override
    public void close() {
        layers.close();
    }
}
