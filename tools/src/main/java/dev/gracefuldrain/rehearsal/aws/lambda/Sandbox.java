package dev.gracefuldrain.rehearsal.aws.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.EvictingQueue;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.wire.Loopback;
import dev.gracefuldrain.rehearsal.instance.Command;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One execution environment: a child JVM that sees the function's zip, Lambda's runtime, and nothing of this one. */
final class Sandbox {
    private static final Duration OUTPUT_POLL = Duration.ofMillis(50);

    private final Account account;
    private final Iam iam;
    private final Logs logs;
    private final URI endpoint;
    private final Configuration function;
    private final RuntimeApi runtime = new RuntimeApi();
    private final String stream = Instant.now().toString().substring(0, 10).replace('-', '/') + "/[$LATEST]"
            + UUID.randomUUID().toString().replace("-", "");
    private final ByteArrayOutputStream partialLine = new ByteArrayOutputStream();
    private final Collection<String> lastLines = EvictingQueue.create(8);
    private @Nullable Loopback server;
    private @Nullable Process process;
    private volatile boolean closed;

    Sandbox(Account account, Iam iam, Logs logs, URI endpoint, Configuration function) {
        this.account = account;
        this.iam = iam;
        this.logs = logs;
        this.endpoint = endpoint;
        this.function = function;
    }

    boolean isUsable() {
        return !closed;
    }

    /** Blocks until the invocation is over. Returns its error, if it failed. */
    Optional<JsonNode> invoke(String requestId, String functionArn, JsonNode event) {
        try {
            Process jvm = started();
            Instant deadline = Instant.now().plus(function.timeout());
            runtime.offer(requestId, functionArn, deadline, event);
            while (true) {
                boolean alive = jvm.isAlive();
                Optional<JsonNode> result = runtime.results().poll(OUTPUT_POLL.toMillis(), TimeUnit.MILLISECONDS);
                forwardOutput(jvm.getInputStream());
                if (result != null) {
                    return result;
                }
                if (!alive) {
                    return abort("Runtime exited with status " + jvm.exitValue() + " after printing: "
                            + String.join("\n", lastLines));
                }
                if (Instant.now().isAfter(deadline)) {
                    return abort("Task timed out after " + function.timeout().toSeconds() + " seconds");
                }
            }
        } catch (IOException | UncheckedIOException e) {
            return abort("Runtime failed: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return abort("interrupted");
        }
    }

    synchronized void close() {
        closed = true;
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
        runtime.shutDown();
        if (server != null) {
            server.close();
            server = null;
        }
    }

    private Optional<JsonNode> abort(String why) {
        close();
        return RuntimeApi.error(why);
    }

    private synchronized Process started() throws IOException {
        if (closed) {
            throw new IOException("the sandbox is closed");
        }
        if (process == null || !process.isAlive()) {
            RuntimeFiles files = RuntimeFiles.get();
            Path taskRoot = files.taskRoot(function.zip());
            ProcessBuilder builder = new ProcessBuilder(
                    Command.JAVA,
                    "-XX:+UseSerialGC",
                    "-XX:-UsePerfData",
                    "-Xmx" + function.memoryMb() * 85 / 100 + "m",
                    "-Dfile.encoding=UTF-8",
                    "-Dcom.amazonaws.services.lambda.runtime.api.client.runtimeapi.NativeClient.JNI="
                            + files.nativeLibrary(),
                    "-cp",
                    files.classpath().toString(),
                    RuntimeFiles.MAIN_CLASS,
                    function.handler());
            if (server == null) {
                server = new Loopback(account, runtime);
            }
            builder.environment().clear();
            builder.environment().putAll(environment(taskRoot, files.layers(function.layerFiles()), server.uri()));
            process = builder.directory(taskRoot.toFile())
                    .redirectErrorStream(true)
                    .start();
        }
        return process;
    }

    private Map<String, String> environment(Path taskRoot, Path layers, URI runtimeApi) {
        Map<String, String> all = new HashMap<>(function.variables());
        // Mounting the layers at /opt would take a namespace, so paths into them are pointed at their folder.
        all.replaceAll((name, value) -> value.startsWith("/opt/") ? layers + value.substring("/opt".length()) : value);
        all.putAll(iam.issue(function.role(), function.name(), Duration.ofHours(12))
                .environment());
        all.put("AWS_REGION", account.region());
        all.put("AWS_DEFAULT_REGION", account.region());
        all.put("AWS_ENDPOINT_URL", endpoint.toString());
        all.put("AWS_EC2_METADATA_DISABLED", "true");
        all.put("AWS_CONFIG_FILE", "/dev/null");
        all.put("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
        all.put("AWS_LAMBDA_RUNTIME_API", runtimeApi.getAuthority());
        all.put("AWS_LAMBDA_FUNCTION_NAME", function.name());
        all.put("AWS_LAMBDA_FUNCTION_VERSION", "$LATEST");
        all.put("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", String.valueOf(function.memoryMb()));
        all.put("AWS_LAMBDA_LOG_GROUP_NAME", function.logGroup());
        all.put("AWS_LAMBDA_LOG_STREAM_NAME", stream);
        all.put("LAMBDA_TASK_ROOT", taskRoot.toString());
        all.put("LANG", "C.UTF-8");
        all.put("TZ", ":UTC");
        return all;
    }

    /** Reads without blocking, so that all that an invocation printed is in the logs when it is over. */
    private void forwardOutput(InputStream output) throws IOException {
        for (byte b : output.readNBytes(output.available())) {
            if (b == '\n') {
                log(partialLine.toString(UTF_8));
                partialLine.reset();
            } else {
                partialLine.write(b);
            }
        }
    }

    private void log(String line) {
        lastLines.add(line);
        logs.open(function.role(), function.logGroup(), stream)
                .ifPresentOrElse(
                        action -> account.notice(
                                Notice.Kind.PROBLEM,
                                function.name(),
                                "the function's logs and metrics are lost: its role lacks " + action + " on "
                                        + function.logGroup()),
                        () -> logs.put(new Logs.Event(Instant.now(), function.logGroup(), stream, line)));
    }
}
