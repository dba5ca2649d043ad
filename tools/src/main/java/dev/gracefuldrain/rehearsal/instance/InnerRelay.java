package dev.gracefuldrain.rehearsal.instance;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The end of the relay that runs on an instance's network. Unix sockets cross network namespaces, so each TCP
 * connection travels over one, after the number of the port that it wants.
 */
final class InnerRelay {
    static final String INWARD = "in.sock";
    static final String OUTWARD = "out.sock";

    private InnerRelay() {}

    /** Takes the instance's folder, then the host's ports. Runs until stdin closes. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path folder = Path.of(arguments[0]);
        for (int i = 1; i < arguments.length; i++) {
            int port = Integer.parseInt(arguments[i]);
            Sockets.serve(port, client -> {
                try (SocketChannel host = Sockets.connect(folder.resolve(OUTWARD))) {
                    Sockets.writeInt(host, port);
                    Sockets.splice(client, host);
                }
            });
        }
        ReadWriteLock inUse = new ReentrantReadWriteLock();
        Sockets.serve(folder.resolve(INWARD), host -> {
            int port = Sockets.readInt(host);
            inUse.readLock().lock();
            try (SocketChannel server = Sockets.connect(port)) {
                Sockets.writeInt(host, port);
                Sockets.splice(server, host);
            } finally {
                inUse.readLock().unlock();
            }
        });
        System.out.println("ready");
        System.in.transferTo(OutputStream.nullOutputStream());
        // An answer that was sent just before the instance was killed must still reach its caller.
        if (!inUse.writeLock().tryLock(2, TimeUnit.SECONDS)) {
            System.err.println("the host has left connections open");
        }
    }
}
