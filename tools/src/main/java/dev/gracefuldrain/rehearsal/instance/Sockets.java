package dev.gracefuldrain.rehearsal.instance;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What both ends of the relay do with sockets. It uses the JDK alone, so that the inner end starts quickly. */
final class Sockets {
    private static final int BACKLOG = 1024;
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "instance-relay");
        thread.setDaemon(true);
        return thread;
    });

    private Sockets() {}

    static SocketChannel connect(int port) throws IOException {
        return SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    static SocketChannel connect(Path socket) throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(socket));
    }

    static void serve(int port, ConnectionHandler handler) throws IOException {
        serve(
                ServerSocketChannel.open(StandardProtocolFamily.INET)
                        .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), BACKLOG),
                handler);
    }

    /** Serves a Unix socket, in place of any that an earlier boot has left. */
    static ServerSocketChannel serve(Path socket, ConnectionHandler handler) {
        try {
            Files.deleteIfExists(socket);
            ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                    .bind(UnixDomainSocketAddress.of(socket), BACKLOG);
            serve(server, handler);
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Handles each connection on a thread of its own, and then closes it, until the server is closed. */
    private static void serve(ServerSocketChannel server, ConnectionHandler handler) {
        THREADS.execute(() -> {
            try {
                while (true) {
                    SocketChannel connection = server.accept();
                    THREADS.execute(() -> {
                        try (connection) {
                            handler.handle(connection);
                        } catch (IOException e) {
                            // The peer learns of it from the closed connection.
                        }
                    });
                }
            } catch (IOException e) {
                close(server);
            }
        });
    }

    /** Copies both ways until both have ended. */
    static void splice(SocketChannel tcp, SocketChannel other) throws IOException {
        // Nagle's algorithm would add 40 ms to a request that is written in two pieces.
        tcp.setOption(StandardSocketOptions.TCP_NODELAY, true);
        CompletableFuture<Void> back = CompletableFuture.runAsync(() -> copy(other, tcp), THREADS);
        copy(tcp, other);
        back.join();
    }

    private static void copy(SocketChannel from, SocketChannel to) {
        ByteBuffer buffer = ByteBuffer.allocate(16 * 1024);
        try {
            while (from.read(buffer.clear()) >= 0) {
                to.write(buffer.flip());
            }
            to.shutdownOutput();
        } catch (IOException e) {
            close(from);
            close(to);
        }
    }

    static void writeInt(SocketChannel channel, int value) throws IOException {
        channel.write(ByteBuffer.allocate(Integer.BYTES).putInt(value).flip());
    }

    static int readInt(SocketChannel channel) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(Integer.BYTES);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException();
            }
        }
        return buffer.flip().getInt();
    }

    static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // The socket is not used again, so a failure to close it does not matter.
        }
    }
}
