package dev.gracefuldrain.rehearsal.aws.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class LambdaTest {
    /** Runs in the sandbox, and says what it can see there. */
    public static final class Probe implements RequestStreamHandler {
        @Override
        public void handleRequest(InputStream input, OutputStream output, Context context) throws IOException {
            String event = new String(input.readAllBytes(), UTF_8);
            if (event.contains("hang")) {
                new Semaphore(0).acquireUninterruptibly();
            }
            ClassLoader loader = Probe.class.getClassLoader();
            System.out.println("pid " + ProcessHandle.current().pid());
            System.out.println("layer " + Files.readString(Path.of(System.getenv("SETTINGS"))));
            System.out.println("host's classes "
                    + Stream.of(
                                    "com/fasterxml/jackson/databind/JsonNode",
                                    "software/amazon/awssdk/regions/Region",
                                    "dev/gracefuldrain/rehearsal/aws/LocalAws")
                            .anyMatch(name -> loader.getResource(name + ".class") != null));
        }
    }

    private final LocalAws aws = LocalAws.start("eu-west-1");
    private final Role role = aws.iam().role("function");

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        aws.close();
    }

    @Test
    void aFunctionSeesItsZipAndLayersAloneAndStaysWarm() throws IOException {
        role.putPolicy("logs", Policy.allowing("logs:*"));
        LambdaFunction function = create(Duration.ofMinutes(2));

        function.invokeAsync(Json.object()).join();
        function.invokeAsync(Json.object()).join();

        List<String> lines =
                aws.logs().events("logs").stream().map(Logs.Event::message).toList();
        assertThat(lines).hasSize(6).containsOnly(lines.get(0), "layer text", "host's classes false");
    }

    @Test
    void itsLogsAreLostUnlessItsRoleMayWriteThem() throws IOException {
        aws.logs().groups().add("logs");

        create(Duration.ofMinutes(2)).invokeAsync(Json.object()).join();

        assertThat(aws.logs().events("logs")).isEmpty();
        assertThat(aws.account().notices()).anyMatch(notice -> notice.text().contains("lacks logs:CreateLogStream"));
    }

    @Test
    void aTimedOutEventReachesTheFailureDestinationOnlyIfTheRoleMaySendIt() throws IOException {
        String queue = aws.account().arn("sqs", "letters");
        aws.sqs().queues().add(queue);
        LambdaFunction function = create(Duration.ofSeconds(1));
        function.configureAsync(0, Optional.of(queue));

        function.invokeAsync(Json.of("hang")).join();
        assertThat(aws.sqs().messages()).isEmpty();

        role.putPolicy("send", Policy.allowing("sqs:SendMessage"));
        function.invokeAsync(Json.of("hang")).join();
        assertThat(aws.sqs().messages())
                .singleElement()
                .matches(letter -> letter.body().contains("Task timed out"));
    }

    private LambdaFunction create(Duration timeout) throws IOException {
        Path zip = folder.resolve("code.zip");
        String file = Probe.class.getName().replace('.', '/') + ".class";
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip));
                InputStream in = Probe.class.getClassLoader().getResourceAsStream(file)) {
            out.putNextEntry(new ZipEntry(file));
            in.transferTo(out);
        }
        role.trust(Policy.parse("""
                {"Version": "2012-10-17",
                 "Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "lambda.amazonaws.com"}}}"""));
        return aws.lambda()
                .create(new Configuration(
                        "probe",
                        role,
                        Probe.class.getName() + "::handleRequest",
                        "java21",
                        256,
                        timeout,
                        Map.of("SETTINGS", "/opt/a/settings"),
                        zip,
                        Map.of("a/settings", "text"),
                        "logs"));
    }
}
