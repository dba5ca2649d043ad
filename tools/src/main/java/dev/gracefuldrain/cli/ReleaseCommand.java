package dev.gracefuldrain.cli;

import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.cli.Screen.Colour;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.drains.Hold;
import dev.gracefuldrain.operations.drains.Holds;
import dev.gracefuldrain.operations.drains.Releaser;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        header = "Let one held instance, or all, go now.",
        description = "Cancels the drain and completes our lifecycle action, after asking. Work that is still"
                + " running is lost. Another tool's hook is never touched.",
        footer = "%nExit status: 0 released, 1 not released, 2 bad usage, config or credentials.")
final class ReleaseCommand extends AwsCommand {
    @Parameters(paramLabel = "INSTANCE", arity = "0..1", description = "The id of the instance, as status shows it.")
    private @Nullable String instance;

    @Option(names = "--all", description = "Every held instance of the stack, or of the environments that --env names.")
    private boolean all;

    @Mixin
    Confirmation confirmation = new Confirmation();

    @Override
    void validate() {
        if (all == (instance != null)) {
            throw new ConfigException("name one instance, or pass --all"
                    + (all ? ", but not both" : ": status lists those that are held"));
        }
        if (instance != null) {
            InstanceId.check(instance);
        }
    }

    @Override
    boolean needsEveryHold() {
        return true;
    }

    @Override
    int run(Fleet fleet, List<Entry> entries) {
        Set<String> unread = ConcurrentHashMap.newKeySet();
        fleet.gapsThatCount().forEach(gap -> unread.add(gap.toString()));
        // The file may already say observe while the hook is still there, so an instance that is named is looked for.
        List<Entry> searched =
                entries.stream().filter(entry -> !all || entry.enforced()).toList();
        Holds finder = new Holds(fleet.aws(), failure -> unread.add(failure.toString()));
        List<Hold> holds = finder.of(searched, parallel()).stream()
                .filter(hold -> all || hold.instance().equals(instance))
                .toList();
        unread.forEach(problem -> err().line("warning: " + problem));
        if (holds.isEmpty() && !all) {
            throw new OperationException(
                    instance + " is not held in " + searched(fleet) + ": status lists those that are");
        }
        if (!holds.isEmpty()) {
            err().line(heading(fleet));
            parallel()
                    .byItem("drains read", holds, new Releaser(fleet.aws())::workLeft)
                    .forEach((hold, work) -> {
                        err().line("  " + hold.entry().key() + " " + hold.instance()
                                + hold.start()
                                        .map(start -> ", held since " + Screen.time(start))
                                        .orElse(""));
                        work.forEach(line -> err().line("    " + line));
                    });
            confirmation.require(
                    err(),
                    "Release " + Screen.count(holds.size(), "instance")
                            + " now? Work that is still running will be lost.");
        }
        List<Releaser.Release> releases =
                parallel().map("instances released", holds, new Releaser(fleet.aws())::release);
        // With --all, an instance that is not ours to release is no failure, but a list that may be incomplete is.
        boolean ok = all
                ? unread.isEmpty() && releases.stream().noneMatch(release -> release.result() == Releaser.Result.FAILED)
                : releases.stream().allMatch(release -> release.result() == Releaser.Result.RELEASED);
        if (options.json()) {
            printJson(fleet, ImmutableMap.of("ok", ok, "instances", releases, "unknown", new TreeSet<>(unread)));
        } else if (releases.isEmpty()) {
            out().line("No held instance was found in " + fleet.aws().place() + ".");
        } else {
            releases.forEach(this::print);
        }
        return ok ? ExitCode.OK : FOUND_A_PROBLEM;
    }

    private void print(Releaser.Release release) {
        Releaser.Result result = release.result();
        out().line(
                        result == Releaser.Result.RELEASED
                                ? Colour.GREEN
                                : result == Releaser.Result.FAILED ? Colour.RED : Colour.YELLOW,
                        result.toString(),
                        10,
                        release.environment() + " " + release.instance()
                                + (result == Releaser.Result.NOT_HELD
                                        ? ": it has gone by itself, or another tool's hook holds it"
                                        : ""));
        release.problems().forEach(problem -> out().line(" ".repeat(10) + problem));
    }
}
