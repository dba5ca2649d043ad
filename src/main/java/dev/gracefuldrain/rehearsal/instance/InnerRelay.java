package dev.gracefuldrain.rehearsal.instance;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/**
 * The end of the relay that runs on an instance's network. Unix sockets cross network namespaces, so each TCP
 * connection travels over one, after the number of the port that it wants.
 */
final class InnerRelay {
    static final String INWARD = "in.sock";
    static final String OUTWARD = "out.sock";

    private InnerRelay() {}

    /** Takes the instance's folder, then the host's ports. Runs until stdin closes. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        for (int i = 1; i < arguments.length; i++) {
            int port = Integer.parseInt(arguments[i]);
            Sockets.serve(Sockets.listen(port), client -> {
                try (SocketChannel host = Sockets.connect(folder.resolve(OUTWARD))) {
                    Sockets.writeInt(host, port);
                    Sockets.splice(client, host);
                }
            });
        }
        Sockets.serve(Sockets.listen(folder.resolve(INWARD)), host -> {
            int port = Sockets.readInt(host);
            try (SocketChannel server = Sockets.connect(port)) {
                Sockets.writeInt(host, port);
                Sockets.splice(server, host);
            }
        });
        System.out.println("ready");
        System.in.transferTo(OutputStream.nullOutputStream());
    }
}
