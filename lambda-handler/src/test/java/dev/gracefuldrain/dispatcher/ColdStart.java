package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.dispatcher.RuntimeProcess.Cost;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cold start and peak memory of the packaged zip, against a server on loopback. Exits with 1 if a target is missed. */
public final class ColdStart {
    private static final String DEPLOYED_OPTIONS = "-XX:+TieredCompilation -XX:TieredStopAtLevel=1";
    private static final int MEMORY_MEGABYTES = 512;
    private static final int ROUNDS = 9;
    private static final int FLEET = 1000;
    private static final int HELD = 500;

    private final Path taskRoot;

    private ColdStart(Path taskRoot) {
        this.taskRoot = taskRoot;
    }

    public static void main(String[] arguments) throws Exception {
        Path taskRoot = Files.createTempDirectory("dispatcher");
        boolean met;
        try {
            unzip(Path.of("target", "dispatcher.zip"), taskRoot);
            met = new ColdStart(taskRoot).run();
        } finally {
            try (Stream<Path> files = Files.walk(taskRoot)) {
                files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            }
        }
        System.exit(met ? 0 : 1);
    }

    private boolean run() throws Exception {
        List<Cost> bare = new ArrayList<>();
        List<Cost> untuned = new ArrayList<>();
        List<Cost> deployed = new ArrayList<>();
        Path testClasses = Path.of(EmptyHandler.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        // In turns, so that a change in the machine's load falls on all three alike.
        for (int round = 0; round < ROUNDS; round++) {
            bare.add(RuntimeProcess.invoke(
                    testClasses,
                    EmptyHandler.class.getName() + "::handleRequest",
                    Map.of("JAVA_TOOL_OPTIONS", DEPLOYED_OPTIONS),
                    "{}"));
            untuned.add(firstCommand(""));
            deployed.add(firstCommand(DEPLOYED_OPTIONS));
        }
        Cost floor = median(bare);
        Cost before = median(untuned);
        Cost after = median(deployed);
        Cost fleet = fleetSweep();

        System.out.printf(
                "Dispatcher cold start, from a new JVM to a lifecycle event handled (Java %d, median of %d)%n",
                Runtime.version().feature(), ROUNDS);
        print("empty handler", floor);
        print("untuned", before);
        print("as deployed", after);
        print("sweep of " + FLEET + " environments, " + HELD + " held", fleet);
        compare("untuned", after, before);
        compare("empty handler", after, floor);
        // Lambda rations CPU by memory, so at this size CPU time decides the start.
        boolean faster = target(
                "as deployed takes at most 0.85 of the untuned CPU time",
                after.cpuMillis() <= 0.85 * before.cpuMillis());
        boolean fits = target(
                "the fleet's sweep takes at most half of the function's memory",
                fleet.peakKilobytes() <= MEMORY_MEGABYTES * 1024 / 2);
        return faster && fits;
    }

    private Cost firstCommand(String options) throws Exception {
        Environment jobs = Environments.plain("jobs");
        try (LoopbackAws aws = new LoopbackAws()) {
            aws.holds("i-1");
            return dispatch(
                    aws,
                    Map.of("JAVA_TOOL_OPTIONS", options, "DRAIN_SETTINGS", LoopbackAws.settings(List.of(jobs))),
                    Events.lifecycle(jobs.hook(), jobs.group(), "i-1", "EC2"),
                    1);
        }
    }

    private Cost fleetSweep() throws Exception {
        List<Environment> fleet = IntStream.range(0, FLEET)
                .mapToObj(i -> Environments.beanstalk("env" + i))
                .toList();
        Path settings = Files.writeString(taskRoot.resolve("settings.json"), LoopbackAws.settings(fleet));
        try (LoopbackAws aws = new LoopbackAws()) {
            aws.holds("i-0");
            aws.result("DescribeScalingActivities", "<Activities/>");
            aws.on(
                    "DescribeInstances",
                    request -> LoopbackAws.instances(
                            request.form().values().stream()
                                    .filter(value -> value.startsWith("i-"))
                                    .collect(Collectors.toMap(id -> id, id -> "running")),
                            ""));
            aws.on("DescribeAutoScalingGroups", request -> {
                int from = Integer.parseInt(request.form().getOrDefault("NextToken", "0"));
                String page = IntStream.range(from, from + 100)
                        .mapToObj(i -> LoopbackAws.group(
                                fleet.get(i).group(),
                                List.of("i-" + i),
                                i < HELD ? "Terminating:Wait" : "InService",
                                LoopbackAws.beanstalkTag("env" + i + "-prod")))
                        .collect(Collectors.joining());
                String next = from + 100 < FLEET ? "<NextToken>" + (from + 100) + "</NextToken>" : "";
                return LoopbackAws.Reply.query(
                        "DescribeAutoScalingGroups", "<AutoScalingGroups>" + page + "</AutoScalingGroups>" + next);
            });
            return dispatch(
                    aws,
                    Map.of("JAVA_TOOL_OPTIONS", DEPLOYED_OPTIONS, "DRAIN_SETTINGS_FILE", settings.toString()),
                    Events.schedule(),
                    HELD);
        }
    }

    private Cost dispatch(LoopbackAws aws, Map<String, String> settings, String event, int commands) throws Exception {
        Map<String, String> variables = new HashMap<>(aws.variables());
        variables.putAll(settings);
        Cost cost = RuntimeProcess.invoke(taskRoot, Handler.class.getName() + "::handleRequest", variables, event);
        int sent = aws.requests("SendCommand").size();
        if (sent != commands) {
            throw new IllegalStateException("The dispatcher sent " + sent + " commands, not " + commands);
        }
        return cost;
    }

    private static void unzip(Path zip, Path folder) throws IOException {
        try (FileSystem archive = FileSystems.newFileSystem(zip);
                Stream<Path> entries = Files.walk(archive.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path file = folder.resolve(entry.toString().substring(1));
                Files.createDirectories(file.getParent());
                Files.copy(entry, file);
            }
        }
    }

    private static Cost median(List<Cost> costs) {
        return new Cost(
                median(costs, Cost::millis), median(costs, Cost::cpuMillis), median(costs, Cost::peakKilobytes));
    }

    private static long median(List<Cost> costs, ToLongFunction<Cost> figure) {
        return costs.stream().mapToLong(figure).sorted().toArray()[costs.size() / 2];
    }

    private static void print(String name, Cost cost) {
        System.out.printf(
                "  %-40s %6d ms %6d ms of CPU %4d MiB%n",
                name, cost.millis(), cost.cpuMillis(), cost.peakKilobytes() / 1024);
    }

    private static void compare(String name, Cost cost, Cost base) {
        System.out.printf(
                "  %-40s %6.2f x  %6.2f x         %4.2f x%n",
                "as deployed / " + name,
                (double) cost.millis() / base.millis(),
                (double) cost.cpuMillis() / base.cpuMillis(),
                (double) cost.peakKilobytes() / base.peakKilobytes());
    }

    private static boolean target(String name, boolean met) {
        System.out.printf("  %s: %s%n", met ? "met" : "MISSED", name);
        return met;
    }
}
