package dev.gracefuldrain.bench;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How the program's time and memory grow with the fleet: each run is a new JVM with a 512 MB heap, under mocks. */
public final class FleetBench {
    private static final int RUNS = 3;

    private record Run(double seconds, double peakMiB) {}

    private FleetBench() {}

    public static void main(String[] args) throws Exception {
        if (args.length == 2) {
            child(args[0], Integer.parseInt(args[1]));
            return;
        }
        boolean held = compare("perEnvironment", 10);
        held &= compare("shared", 100);
        System.exit(held ? 0 : 1);
    }

    private static boolean compare(String dispatcher, int size) throws Exception {
        Run small = median(dispatcher, size);
        Run large = median(dispatcher, size * 10);
        double time = large.seconds / small.seconds;
        double memory = large.peakMiB / small.peakMiB;
        System.out.printf(
                "%s, %d -> %d environments: %.1f -> %.1f s (%.1fx), peak RSS %.0f -> %.0f MiB (%.1fx); target: at most 10x%n",
                dispatcher, size, size * 10, small.seconds, large.seconds, time, small.peakMiB, large.peakMiB, memory);
        return time <= 10 && memory <= 10;
    }

    private static Run median(String dispatcher, int size) throws Exception {
        List<Run> runs = new ArrayList<>();
        for (int i = 0; i < RUNS; i++) {
            Process child = new ProcessBuilder(
                            Command.JAVA,
                            "-Xmx512m",
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-Djava.util.concurrent.ForkJoinPool.common.parallelism=4",
                            "-cp",
                            System.getProperty("java.class.path"),
                            FleetBench.class.getName(),
                            dispatcher,
                            Integer.toString(size))
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            List<String> figures = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
            if (child.waitFor() != 0) {
                throw new IllegalStateException(size + " environments did not run in a 512 MB heap");
            }
            runs.add(new Run(Double.parseDouble(figures.get(0)), Double.parseDouble(figures.get(1))));
        }
        runs.sort(Comparator.comparingDouble(Run::seconds));
        return runs.get(RUNS / 2);
    }

    private static void child(String dispatcher, int size) throws IOException {
        long start = System.nanoTime();
        DeployedStack stack = Stacks.deploy(Stacks.fleet(size, dispatcher));
        System.out.println((System.nanoTime() - start) / 1e9);
        String peak = Files.readString(Path.of("/proc/self/status")).replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        System.out.println(Long.parseLong(peak) / 1024.0);
        System.exit(stack.outputs().path("environments").size() == size ? 0 : 1);
    }
}
