package dev.gracefuldrain.rehearsal.aws.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.wire.Reply;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The HTTP API from which a sandbox's runtime takes invocations, one at a time. */
final class RuntimeApi implements HttpHandler {
    private final BlockingQueue<Reply> next = new LinkedBlockingQueue<>();
    private final BlockingQueue<Optional<JsonNode>> results = new LinkedBlockingQueue<>();

    void offer(String requestId, String functionArn, Instant deadline, JsonNode event) {
        // The runtime interface client crashes without the content type or the trace id.
        Map<String, String> headers = Map.of(
                "Content-Type",
                "application/json",
                "Lambda-Runtime-Aws-Request-Id",
                requestId,
                "Lambda-Runtime-Deadline-Ms",
                String.valueOf(deadline.toEpochMilli()),
                "Lambda-Runtime-Invoked-Function-Arn",
                functionArn,
                "Lambda-Runtime-Trace-Id",
                "Root=1-00000000-" + requestId.replace("-", "").substring(8) + ";Sampled=0");
        next.add(new Reply(200, headers, event.toString()));
    }

    /** Each is empty for a success, and the error for a failure. */
    BlockingQueue<Optional<JsonNode>> results() {
        return results;
    }

    /** Lets go of a runtime that waits for its next invocation. */
    void shutDown() {
        next.add(Reply.text(410, ""));
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        if (path.equals("/2018-06-01/runtime/invocation/next")) {
            try {
                next.take().sendTo(exchange);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        } else if (path.matches("/2018-06-01/runtime/(init/error|invocation/[^/]+/(response|error))")) {
            Reply.text(202, "{\"status\":\"OK\"}").sendTo(exchange);
            results.add(path.endsWith("/error") ? Json.parseObject(body).or(() -> error(body)) : Optional.empty());
        } else {
            Reply.text(404, "").sendTo(exchange);
        }
    }

    static Optional<JsonNode> error(String message) {
        return Optional.of(Json.object().put("errorMessage", message));
    }
}
