package dev.gracefuldrain.rehearsal.aws.ssm;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One run of a document's step on a machine, the way the agent does it. */
final class Execution {
    private static final Duration OUTPUT_POLL = Duration.ofMillis(50);

    /** Before it starts a script whose output is to be shipped, the agent makes two calls, with six tries of 30 s each. */
    private static final Duration LOGS_STALL = Duration.ofSeconds(364);

    private final Account account;
    private final Logs logs;
    private final Invocation invocation;
    private final boolean reachesLogs;
    private final CompletableFuture<Void> reported = new CompletableFuture<>();
    private final Map<String, Integer> forwarded = new HashMap<>();
    private volatile boolean killed;
    private volatile boolean powerLost;

    Execution(Account account, Logs logs, Invocation invocation, boolean reachesLogs) {
        this.account = account;
        this.logs = logs;
        this.invocation = invocation;
        this.reachesLogs = reachesLogs;
    }

    Invocation invocation() {
        return invocation;
    }

    CompletableFuture<Void> reported() {
        return reported;
    }

    /** SIGKILL to the command's process group. */
    void kill() {
        killed = true;
    }

    /** Ends the run with no report to SSM, as a loss of power does. */
    void losePower() {
        powerLost = true;
    }

    /** Blocks until the command has ended. */
    void run(LocalInstance machine, Map<String, String> environment) {
        Order order = invocation.order();
        try {
            String script = order.document().script(order.values());
            Optional<String> reference = Document.parameterStoreReference(script);
            if (reference.isPresent()) {
                invocation.advance(
                        now -> now.exiting(1, "", "cannot read " + reference.get() + " from Parameter Store"));
                return;
            }
            Path file = write(machine.folder().resolve("ssm").resolve(order.id()), script);
            if (order.logGroup().isPresent() && !reachesLogs) {
                stall();
            }
            Optional<String> logGroup = order.logGroup().filter(group -> reachesLogs && canLogTo(group));
            // The agent hands the bare path to `sh -c`, so a shebang works only as the file's first bytes.
            follow(
                    machine.start(
                            Command.of("sh", "-c", "\"$0\"", file.toString()).with(environment)),
                    logGroup);
        } catch (IOException | RuntimeException e) {
            if (isReachable() && machine.isAlive()) {
                invocation.advance(now -> now.exiting(1, "", "failed to run commands: " + e));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            reported.complete(null);
        }
    }

    /** Counted from the command's start, so that ageing the agent shortens it. */
    private void stall() throws InterruptedException {
        while (isReachable()
                && Instant.now()
                        .isBefore(invocation.progress().started().orElseThrow().plus(LOGS_STALL))) {
            Thread.sleep(OUTPUT_POLL.toMillis());
        }
    }

    private static Path write(Path folder, String script) throws IOException {
        Path file = Files.writeString(Files.createDirectories(folder).resolve("_script.sh"), script);
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private void follow(RunningCommand command, Optional<String> logGroup) throws InterruptedException {
        CountDownLatch exited = new CountDownLatch(1);
        var unused = command.onExit().whenComplete((result, failure) -> exited.countDown());
        Instant deadline = Instant.now().plus(invocation.order().stepTimeout());
        while (!exited.await(OUTPUT_POLL.toMillis(), TimeUnit.MILLISECONDS)) {
            forward("stdout", command.stdout(), logGroup);
            if (killed || Instant.now().isAfter(deadline)) {
                command.killGroup();
            }
        }
        CommandResult result = command.await();
        forward("stdout", result.stdout() + "\n", logGroup);
        forward("stderr", result.stderr() + "\n", logGroup);
        if (isReachable()) {
            invocation.advance(now -> now.exiting(result.exitCode(), result.stdout(), result.stderr()));
        }
    }

    private boolean isReachable() {
        return !powerLost && invocation.instance().hasPower();
    }

    /** Passes on the whole lines that are new. The agent groups lines into one log event. */
    private void forward(String channel, String output, Optional<String> logGroup) {
        int from = forwarded.getOrDefault(channel, 0);
        int to = Math.max(from, output.lastIndexOf('\n') + 1);
        forwarded.put(channel, to);
        String lines = to == from ? "" : output.substring(from, to).stripTrailing();
        lines.lines()
                .forEach(line -> account.notice(
                        Notice.Kind.COMMAND_OUTPUT, invocation.instance().id(), line));
        if (!lines.isEmpty() && isReachable()) {
            logGroup.ifPresent(group -> logs.put(new Logs.Event(Instant.now(), group, stream(channel), lines)));
        }
    }

    private String stream(String channel) {
        Order order = invocation.order();
        return String.join(
                "/", order.id(), invocation.instance().id(), order.document().stepName(), channel);
    }

    /** The agent always tries to create the group, and goes on after a denial only if it can list the group. */
    private boolean canLogTo(String group) {
        Role role = invocation.instance().role();
        Optional<String> lacking = logs.mayCreate(role, group) || role.allows(Access.to("logs:DescribeLogGroups", "*"))
                ? logs.open(role, group, stream("stdout"))
                : Optional.of("logs:CreateLogGroup or logs:DescribeLogGroups");
        lacking.ifPresent(action -> account.notice(
                Notice.Kind.PROBLEM,
                invocation.instance().id(),
                "the script's output does not reach " + group + ": the role " + role.name() + " lacks " + action));
        return lacking.isEmpty();
    }
}
