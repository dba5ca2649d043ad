package dev.gracefuldrain.rehearsal.instance;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URL;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The host's end of the only way into and out of an instance's network. */
final class Relay implements AutoCloseable {
    private final Path folder;
    private final ServerSocketChannel outward;
    private final Tether inner;

    Relay(Boot boot, Path folder, Set<Integer> hostPorts) {
        this.folder = folder;
        outward = Sockets.serve(folder.resolve(InnerRelay.OUTWARD), inside -> {
            int port = Sockets.readInt(inside);
            if (hostPorts.contains(port)) {
                try (SocketChannel server = Sockets.connect(port)) {
                    Sockets.splice(server, inside);
                }
            }
        });
        List<String> ports = hostPorts.stream().map(String::valueOf).toList();
        Command relay = Command.java(InnerRelay.class, folder.toString())
                .withArguments(ports)
                .with("CLASSPATH", ownClasses());
        inner = Tether.start(relay.under(new Command(boot.enterNetwork(), Map.of())), folder.resolve("relay.log"));
        if (inner.readyLine().isEmpty()) {
            close();
            throw new IllegalStateException("the relay into a local instance did not start: " + inner.errors());
        }
    }

    /** The JDK opens every jar of the classpath before its first socket, and the inner end needs none of the others. */
    private static String ownClasses() {
        URL location = InnerRelay.class.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(location.toString())).toString();
    }

    SocketChannel connect(int port) throws IOException {
        SocketChannel channel = Sockets.connect(folder.resolve(InnerRelay.INWARD));
        try {
            Sockets.writeInt(channel, port);
            Sockets.readInt(channel);
            return channel;
        } catch (EOFException e) {
            channel.close();
            throw new ConnectException("nothing listens on port " + port + " of the instance");
        }
    }

    @Override
    public void close() {
        Sockets.close(outward);
        inner.close();
    }
}
