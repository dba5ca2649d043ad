package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.api.client.AWSLambda;
import com.amazonaws.services.lambda.runtime.serialization.PojoSerializer;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A new JVM that runs a handler under AWS's runtime interface client, for one event. */
final class RuntimeProcess {
    /** @param millis from the process's start to the handler's response */
    record Cost(long millis, long cpuMillis, long peakKilobytes) {}

    private RuntimeProcess() {}

    static Cost invoke(Path taskRoot, String handler, Map<String, String> variables, String event) throws Exception {
        CompletableFuture<Long> answered = new CompletableFuture<>();
        HttpServer api = runtimeApi(event, answered);
        // Lambda sizes the heap from the function's memory.
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:MaxRAM=512m",
                "-XX:MaxRAMPercentage=85",
                "-XX:+UseSerialGC",
                "-cp",
                runtimeClassPath(),
                AWSLambda.class.getName(),
                handler);
        builder.environment().clear();
        builder.environment().putAll(variables);
        builder.directory(taskRoot.toFile());
        builder.environment()
                .put("AWS_LAMBDA_RUNTIME_API", "127.0.0.1:" + api.getAddress().getPort());
        builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        long start = System.nanoTime();
        Process process = builder.start();
        try {
            CompletableFuture.anyOf(answered, process.onExit()).get(2, TimeUnit.MINUTES);
            if (!answered.isDone()) {
                throw new IllegalStateException("The runtime exited with " + process.exitValue());
            }
            long millis = TimeUnit.NANOSECONDS.toMillis(answered.get() - start);
            return new Cost(
                    millis, process.info().totalCpuDuration().orElseThrow().toMillis(), peakKilobytes(process));
        } finally {
            process.destroyForcibly().waitFor();
            api.stop(0);
        }
    }

    private static HttpServer runtimeApi(String event, CompletableFuture<Long> answered) {
        HttpServer api = LoopbackAws.listen();
        api.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            if (path.endsWith("/next")) {
                exchange.getResponseHeaders().add("Content-Type", "application/json");
                exchange.getResponseHeaders().add("Lambda-Runtime-Aws-Request-Id", "request");
                exchange.getResponseHeaders().add("Lambda-Runtime-Trace-Id", "Root=1");
                exchange.getResponseHeaders()
                        .add("Lambda-Runtime-Deadline-Ms", Long.toString(System.currentTimeMillis() + 120_000));
                byte[] body = event.getBytes(UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
                exchange.close();
            } else if (path.endsWith("/response")) {
                // Left unanswered, so that the process stays as it is while it is measured.
                answered.complete(System.nanoTime());
            } else {
                answered.completeExceptionally(new IllegalStateException(
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            }
        });
        api.start();
        return api;
    }

    private static String runtimeClassPath() throws URISyntaxException {
        List<String> jars = new ArrayList<>();
        for (Class<?> type : List.of(AWSLambda.class, Context.class, PojoSerializer.class)) {
            jars.add(Path.of(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString());
        }
        return String.join(File.pathSeparator, jars);
    }

    private static long peakKilobytes(Process process) throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .map(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
