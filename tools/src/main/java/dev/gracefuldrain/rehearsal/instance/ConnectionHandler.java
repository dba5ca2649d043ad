package dev.gracefuldrain.rehearsal.instance;

import java.io.IOException;
import java.nio.channels.SocketChannel;

/** Serves one connection, which is closed afterwards. */
@FunctionalInterface
public interface ConnectionHandler {
    void handle(SocketChannel connection) throws IOException;
}
