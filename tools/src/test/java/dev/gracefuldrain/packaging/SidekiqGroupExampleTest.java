package dev.gracefuldrain.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example's script, with real Redis, Sidekiq's own client and the real AWS CLI. */
class SidekiqGroupExampleTest {
    private static final Path EXAMPLE = Engine.CHECKOUT.resolve("examples/sidekiq-group");

    private final List<Datum> published = new CopyOnWriteArrayList<>();
    private Process redis;
    private String redisUrl;
    private HttpServer cloudWatch;

    private record Datum(String namespace, String metric, Map<String, String> dimensions, double value) {}

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        Programs.require("aws");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        redis = new ProcessBuilder(
                        Programs.require("redis-server").toString(),
                        "--bind",
                        "127.0.0.1",
                        "--port",
                        "" + port,
                        "--save",
                        "")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(redis.inputReader().lines().anyMatch(line -> line.contains("Ready to accept connections")))
                .as("Redis started")
                .isTrue();
        redisUrl = "redis://127.0.0.1:" + port + "/3";
        cloudWatch = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        cloudWatch.createContext("/", this::putMetricData);
        cloudWatch.start();
    }

    @AfterEach
    void stop() throws InterruptedException {
        if (redis != null) {
            redis.destroyForcibly().waitFor();
        }
        if (cloudWatch != null) {
            cloudWatch.stop(0);
        }
    }

    @Test
    void publishesTheQueuesLengthAsTheMetricThatBothScalingAlarmsWatch() {
        Programs.require("sidekiq");
        String enqueue =
                "%w[default default default mail].each { |q| Sidekiq::Client.push('class' => 'Job', 'args' => [], 'queue' => q) }";
        run(Programs.require("ruby").toString(), "-rsidekiq", "-e", enqueue).succeeded();

        publish().succeeded();

        List<JsonNode> alarms = MockedProgram.run("sidekiq", StackFile.read(EXAMPLE.resolve("Pulumi.sidekiq.yaml")))
                .ofType("aws:cloudwatch/metricAlarm:MetricAlarm")
                .stream()
                .filter(alarm -> alarm.name().startsWith("jobs/scale-"))
                .map(RegisteredResource::inputs)
                .toList();
        assertThat(alarms).hasSize(2).allSatisfy(alarm -> {
            assertThat(alarm.path("dimensions")).hasSize(1);
            assertThat(published)
                    .containsExactly(new Datum(
                            alarm.path("namespace").asText(),
                            alarm.path("metricName").asText(),
                            Map.of("Queue", alarm.at("/dimensions/Queue").asText()),
                            3));
        });
    }

    @Test
    void publishesZeroForAnEmptyQueueSoThatTheGroupCanShrink() {
        publish().succeeded();

        assertThat(published).extracting(Datum::value).containsExactly(0.0);
    }

    @Test
    void publishesNothingWhenRedisRefusesOrIsDown() throws InterruptedException {
        run("redis-cli", "-u", redisUrl, "set", "queue:default", "not a list").succeeded();
        assertThat(publish().failed().err()).contains("WRONGTYPE");

        redis.destroyForcibly().waitFor();
        assertThat(publish().failed().err()).contains("Could not connect");

        assertThat(published).isEmpty();
    }

    private Run publish() {
        return run(EXAMPLE.resolve("publish-queue-length.sh").toString());
    }

    private Run run(String... command) {
        return Run.in(
                EXAMPLE,
                Map.of(
                        "REDIS_URL", redisUrl,
                        "AWS_ENDPOINT_URL",
                                "http://127.0.0.1:" + cloudWatch.getAddress().getPort(),
                        "AWS_EC2_METADATA_DISABLED", "true",
                        "AWS_DEFAULT_REGION", "eu-west-1",
                        "AWS_ACCESS_KEY_ID", "test",
                        "AWS_SECRET_ACCESS_KEY", "test"),
                List.of(command));
    }

    /** Newer versions of the CLI send JSON, and older ones a form. */
    private void putMetricData(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        boolean json = exchange.getRequestHeaders().containsKey("X-Amz-Target");
        published.add(json ? fromJson(new ObjectMapper().readTree(body)) : fromForm(body));
        byte[] reply = (json ? "{}" : "<PutMetricDataResponse/>").getBytes(UTF_8);
        exchange.sendResponseHeaders(200, reply.length);
        exchange.getResponseBody().write(reply);
        exchange.close();
    }

    private static Datum fromJson(JsonNode call) {
        JsonNode datum = call.at("/MetricData/0");
        return new Datum(
                call.path("Namespace").asText(),
                datum.path("MetricName").asText(),
                Map.of(
                        datum.at("/Dimensions/0/Name").asText(),
                        datum.at("/Dimensions/0/Value").asText()),
                datum.path("Value").asDouble(Double.NaN));
    }

    private static Datum fromForm(String body) {
        Map<String, String> form = Splitter.on('&').withKeyValueSeparator('=').split(URLDecoder.decode(body, UTF_8));
        String datum = "MetricData.member.1.";
        return new Datum(
                form.get("Namespace"),
                form.get(datum + "MetricName"),
                Map.of(form.get(datum + "Dimensions.member.1.Name"), form.get(datum + "Dimensions.member.1.Value")),
                Double.parseDouble(form.get(datum + "Value")));
    }
}
