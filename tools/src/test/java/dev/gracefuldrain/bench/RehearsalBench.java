package dev.gracefuldrain.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gracefuldrain.cli.Main;
import dev.gracefuldrain.rehearsal.instance.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times {@code rehearse} as a user runs it: on the sample stack, and on fleets of two sizes in a small heap. */
public final class RehearsalBench {
    private static final double SAMPLE_SECONDS = 45;
    private static final int SMALL = 10;
    private static final int LARGE = 100;

    private RehearsalBench() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        double sample = rehearse(Path.of("Pulumi.dev.yaml"));
        System.out.printf(
                "rehearse, sample stack: %.1f s, %.2f of its %.0f s limit%n",
                sample, sample / SAMPLE_SECONDS, SAMPLE_SECONDS);
        double small = fleet(SMALL);
        double large = fleet(LARGE);
        System.out.printf(
                "rehearse, %d environments in a 256 MB heap: %.0f s, %.1f times what %d take%n",
                LARGE, large, large / small, SMALL);
        System.exit(sample <= SAMPLE_SECONDS && large / small <= (double) LARGE / SMALL ? 0 : 1);
    }

    private static double fleet(int size) throws IOException, InterruptedException {
        String keys =
                IntStream.range(0, size).mapToObj(i -> "app-" + i + ": {}").collect(Collectors.joining(", "));
        Path config = Files.writeString(Files.createTempFile("fleet-", ".yaml"), """
                config:
                  graceful-drain:defaults: {steps: [{type: process, pidFile: /run/app.pid}], attachPolicyToRole: app}
                  graceful-drain:environments: {%s}
                """.formatted(keys));
        try {
            return rehearse(config);
        } finally {
            Files.delete(config);
        }
    }

    private static double rehearse(Path config) throws IOException, InterruptedException {
        long start = System.nanoTime();
        Process process = new ProcessBuilder(
                        Command.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "rehearse",
                        "--strict",
                        "--config",
                        config.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException("the rehearsal failed:\n" + output);
        }
        return (System.nanoTime() - start) / 1e9;
    }
}
