package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;

/** Answers each action with the text that a test gives, in AWS's wire formats, and keeps the requests. */
final class LoopbackAws implements AutoCloseable {
    record Request(String action, String body, String authorization, String token) {
        Map<String, String> form() {
            return Arrays.stream(body.split("&"))
                    .map(pair -> pair.split("=", 2))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
        }

        JsonNode json() {
            return JsonNode.parser().parse(body);
        }
    }

    record Reply(int status, String body) {
        static Reply ok(String body) {
            return new Reply(200, body);
        }

        static Reply query(String action, String result) {
            return ok("<%1$sResponse><%1$sResult>%2$s</%1$sResult></%1$sResponse>".formatted(action, result));
        }

        static Reply queryError(int status, String code, String message) {
            return new Reply(
                    status,
                    "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"
                            .formatted(code, message));
        }

        static Reply jsonError(String code) {
            return new Reply(400, Json.write(Map.of("__type", code, "message", "no")));
        }
    }

    private final Map<String, Function<Request, Reply>> answers = new ConcurrentHashMap<>();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = listen();

    LoopbackAws() {
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    static HttpServer listen() {
        // Without it, every reply waits 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            return HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void on(String action, Function<Request, Reply> answer) {
        answers.put(action, answer);
    }

    void always(String action, Reply reply) {
        on(action, request -> reply);
    }

    void result(String action, String xml) {
        always(action, Reply.query(action, xml));
    }

    /** One live instance that has had no command, held by whichever hook asks. */
    void holds(String instance) {
        result("RecordLifecycleActionHeartbeat", "");
        result("CompleteLifecycleAction", "");
        result("Publish", "<MessageId>1</MessageId>");
        always("ListCommands", Reply.ok("{\"Commands\":[]}"));
        always("SendCommand", Reply.ok("{\"Command\":{\"CommandId\":\"new\"}}"));
        always("DescribeInstances", instances(Map.of(instance, "running"), ""));
    }

    static Reply instances(Map<String, String> states, String more) {
        String items = states.entrySet().stream()
                .map(instance ->
                        "<item><instancesSet><item><instanceId>%s</instanceId><instanceState><name>%s</name></instanceState></item></instancesSet></item>"
                                .formatted(instance.getKey(), instance.getValue()))
                .collect(Collectors.joining());
        return Reply.ok("<DescribeInstancesResponse xmlns=\"http://ec2.amazonaws.com/doc/2016-11-15/\"><reservationSet>"
                + items + "</reservationSet>" + more + "</DescribeInstancesResponse>");
    }

    static String group(String name, List<String> instances, String state, String more) {
        String members = instances.stream()
                .map(id -> "<member><InstanceId>%s</InstanceId><LifecycleState>%s</LifecycleState></member>"
                        .formatted(id, state))
                .collect(Collectors.joining());
        return "<member><AutoScalingGroupName>%s</AutoScalingGroupName><Instances>%s</Instances>%s</member>"
                .formatted(name, members, more);
    }

    static String beanstalkTag(String environment) {
        return "<Tags><member><Key>elasticbeanstalk:environment-name</Key><Value>" + environment
                + "</Value></member></Tags>";
    }

    List<Request> requests(String action) {
        return requests.stream()
                .filter(request -> request.action().equals(action))
                .toList();
    }

    List<String> actions() {
        return requests.stream().map(Request::action).toList();
    }

    /** What Lambda would set, with this server in the place of AWS. */
    Map<String, String> variables() {
        return Map.of(
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + server.getAddress().getPort(),
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "AWS_REGION",
                "eu-west-1",
                "AWS_ACCESS_KEY_ID",
                "key",
                "AWS_SECRET_ACCESS_KEY",
                "secret",
                "AWS_SESSION_TOKEN",
                "token",
                "AWS_LAMBDA_LOG_GROUP_NAME",
                "/aws/lambda/dispatcher");
    }

    static String settings(List<Environment> environments) {
        String entries = environments.stream()
                .map(environment -> {
                    Map<String, Object> entry = new HashMap<>(Map.of(
                            "key",
                            environment.key(),
                            "hook",
                            environment.hook(),
                            "document",
                            environment.document(),
                            "group",
                            environment.group(),
                            "timeoutSeconds",
                            environment.timeout().toSeconds(),
                            "graceSeconds",
                            environment.grace().toSeconds(),
                            "heartbeatTimeoutSeconds",
                            environment.heartbeatTimeout().toSeconds(),
                            "result",
                            environment.result()));
                    environment.beanstalkEnvironment().ifPresent(name -> entry.put("beanstalkEnvironment", name));
                    return "{\"spot\":%s,\"repair\":%s,\"scriptLogs\":%s,%s"
                            .formatted(
                                    environment.spot(),
                                    environment.repair(),
                                    environment.scriptLogs(),
                                    Json.write(entry).substring(1));
                })
                .collect(Collectors.joining(","));
        return """
                {"version":1,"scope":"stack","stack":"prod","account":"444455556666","alarmTopic":"arn:aws:sns:us-east-2:111122223333:alarms",
                 "outputLogGroup":"/graceful-drain/stack/scripts","environments":[%s]}""".formatted(entries);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            String enrolled = exchange.getRequestHeaders().getFirst("X-Amz-Target");
            String action =
                    enrolled != null ? enrolled.replace("AmazonSSM.", "") : body.replaceFirst("^Action=(\\w+).*", "$1");
            Request request = new Request(
                    action,
                    body,
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    exchange.getRequestHeaders().getFirst("X-Amz-Security-Token"));
            requests.add(request);
            Reply reply = answers.getOrDefault(action, unexpected -> Reply.queryError(400, "Unexpected", action))
                    .apply(request);
            byte[] bytes = reply.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(reply.status(), bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
