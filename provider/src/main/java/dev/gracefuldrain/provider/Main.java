package dev.gracefuldrain.provider;

import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The executable {@code pulumi-resource-graceful-drain}. */
public final class Main {
    private static final String USAGE = """
            Pulumi starts this program as a plugin. You can run it to make an SDK:
              pulumi-resource-graceful-drain sdk DIR    writes the TypeScript SDK to DIR
              pulumi-resource-graceful-drain schema     prints the package's schema
            """;

    /** Pulumi shows all that a plugin prints, and gRPC logs a stack trace for the engine's first, nameless call. */
    private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

    /** The engine's own limit. Inputs for thousands of environments can pass gRPC's default. */
    private static final int LARGEST_MESSAGE = 400 << 20;

    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        // With fewer threads in this pool, Pulumi's SDK can stall for good.
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "4");
        List<String> words = List.of(args);
        if (words.equals(List.of("schema"))) {
            System.out.println(Schema.json().toPrettyString());
        } else if (words.size() == 2 && words.get(0).equals("sdk")) {
            writeSdk(Path.of(words.get(1)));
        } else if (!words.isEmpty() && words.get(words.size() - 1).matches(".+:\\d+")) {
            // The engine's address comes after any flags for logging and tracing.
            serve(words.get(words.size() - 1));
        } else {
            System.err.print(USAGE);
            System.exit(2);
        }
    }

    private static void writeSdk(Path folder) {
        try {
            TypeScriptSdk.write(folder);
        } catch (IOException e) {
            System.err.println("error: cannot write the SDK to " + folder + " (" + e.getMessage()
                    + "): name a new or empty folder that you may write to");
            System.exit(2);
        }
    }

    private static void serve(String engine) throws IOException, InterruptedException {
        GRPC_LOG.setLevel(Level.OFF);
        // Whoever can connect can register resources, so only this machine may.
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .maxInboundMessageSize(LARGEST_MESSAGE)
                .addService(new ProviderService(engine))
                .build()
                .start();
        System.out.print(server.getPort() + "\n");
        System.out.flush();
        // An engine that is killed cannot stop its plugins.
        Optional<ProcessHandle> parent = ProcessHandle.current().parent();
        if (parent.isPresent()) {
            var unused = parent.get().onExit().thenRun(server::shutdownNow);
        }
        server.awaitTermination();
    }
}
