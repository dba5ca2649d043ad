package dev.gracefuldrain.rehearsal.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** Sends one line over a socket and reads one back. The workloads need no more of HTTP, Redis and the queue. */
final class Lines {
    private Lines() {}

    static String ask(Path socket, String question) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            write(channel, question);
            return read(channel);
        }
    }

    static void write(SocketChannel channel, String line) throws IOException {
        channel.write(UTF_8.encode(line + "\r\n"));
    }

    static String read(SocketChannel channel) throws IOException {
        String line = new BufferedReader(Channels.newReader(channel, UTF_8)).readLine();
        if (line == null) {
            throw new EOFException("the connection closed with no answer");
        }
        return line;
    }

    /** Starts a thread that does not keep the JVM alive. */
    static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "workload");
        thread.setDaemon(true);
        thread.start();
    }
}
