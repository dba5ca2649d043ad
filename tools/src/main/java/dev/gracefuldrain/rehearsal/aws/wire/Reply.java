package dev.gracefuldrain.rehearsal.aws.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.Map;

/** An HTTP response. */
public record Reply(int status, Map<String, String> headers, String body) {
    public static Reply text(int status, String body) {
        return new Reply(status, Map.of("Content-Type", "text/plain"), body);
    }

    public void sendTo(HttpExchange exchange) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        headers.forEach(exchange.getResponseHeaders()::set);
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
    }
}
