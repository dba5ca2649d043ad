package dev.gracefuldrain.rehearsal.aws.wire;

import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;

/** An HTTP server on a free port of 127.0.0.1. */
public final class Loopback implements AutoCloseable {
    static {
        // The JDK writes head and body apart, which costs each reply 40 ms under Nagle's algorithm.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private static final int BACKLOG = 1024;

    private final HttpServer server;

    public Loopback(Account account, HttpHandler handler) {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0), BACKLOG);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen on loopback", e);
        }
        server.setExecutor(account::inBackground);
        server.createContext("/", exchange -> {
            try (exchange) {
                handler.handle(exchange);
            }
        });
        server.start();
    }

    /** Like {@code http://127.0.0.1:41234}. */
    public URI uri() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
