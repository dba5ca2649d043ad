package dev.gracefuldrain.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.ConfigFiles;
import dev.gracefuldrain.config.SoundEntries;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.deployed.DeploymentFinder;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;

/** What the commands that need an account share: signing in, finding the stack, and failing in one line. */
abstract class AwsCommand implements Callable<Integer> {
    static final int FOUND_A_PROBLEM = 1;

    @Mixin
    StackOptions options = new StackOptions();

    @Mixin
    private AccountOptions account = new AccountOptions();

    private final List<Object> reports = new ArrayList<>();
    private int worstStatus;
    private int entriesTaken;

    /** Returns the exit status. The entries are those that {@code --env} leaves. */
    abstract int run(Fleet fleet, List<Entry> entries);

    /** Refuses bad arguments before AWS is asked. */
    void validate() {}

    /** Whether {@code --from-aws} must also find the instances that are held by a hook with no dispatcher. */
    boolean needsEveryHold() {
        return false;
    }

    /** Whether {@code --stack} may be repeated. {@link #run} is then called for each stack. */
    boolean takesSeveralStacks() {
        return false;
    }

    /** Throws if the stacks together do not have what was asked for. */
    void afterAllStacks() {}

    @Override
    public final Integer call() {
        validate();
        boolean several = takesSeveralStacks() && options.forEachStack().size() > 1;
        if (several) {
            StackFailure.forEachStack(options, this::runOn, this::noteFailure);
        } else {
            runOn(options);
        }
        if (worstStatus == ExitCode.OK) {
            if (options.narrowed() && entriesTaken == 0 && several) {
                throw new ConfigException(
                        "--env matches nothing in any of these stacks: run without it to see their keys");
            }
            afterAllStacks();
        }
        if (several && options.json()) {
            options.printJson(ImmutableMap.of("ok", worstStatus == ExitCode.OK, "results", reports));
        } else {
            reports.forEach(options::printJson);
        }
        return worstStatus;
    }

    private void runOn(StackOptions one) {
        int status = account.fromAws || one.namesStackById() ? runOnDeployments(one) : runOnConfig(one);
        worstStatus = Math.max(worstStatus, status);
    }

    private int take(Fleet fleet, List<Entry> entries) {
        if (entries.isEmpty() && options.narrowed() && options.forEachStack().size() > 1) {
            return ExitCode.OK;
        }
        if (entriesTaken > 0 && !options.json()) {
            out().line("");
        }
        entriesTaken += entries.size();
        return run(fleet, entries);
    }

    private void noteFailure(String stack, StackFailure failure) {
        failure.errors().forEach(error -> err().line("error: stack " + Text.show(stack) + ": " + error));
        reports.add(ImmutableMap.of("stack", stack, "ok", false, "errors", failure.errors()));
        worstStatus = Math.max(worstStatus, failure.status());
    }

    /** A mistake in one entry does not block the others, since the command may be needed in an incident. */
    private int runOnConfig(StackOptions one) {
        ConfigFiles files = orSuggestFromAws(one::readFiles);
        SoundEntries sound = orSuggestFromAws(() -> SoundEntries.of(files));
        try (Aws aws = account.connect(files.lenient(), options::warn)) {
            Fleet fleet = Fleet.read(aws, one.stackName(), sound.config()).without(sound.mistakes(), options::takes);
            List<String> asked = sound.mistakes().entries().stream()
                    .filter(mistake -> options.takes(mistake.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            if (!asked.isEmpty() && fleet.entries().stream().noneMatch(entry -> options.takes(entry.key()))) {
                throw new ConfigException(asked);
            }
            sound.mistakes().forEach((key, mistake) -> options.warn(Text.show(key) + " is left out: " + mistake));
            return take(
                    fleet,
                    one.select(
                            fleet.entries(),
                            entry -> List.of(entry.key()),
                            sound.mistakes().keySet()));
        }
    }

    private <T> T orSuggestFromAws(Supplier<T> read) {
        try {
            return read.get();
        } catch (ConfigException e) {
            err().line("To work on what is deployed, with no need of a stack file, pass --from-aws.");
            throw e;
        }
    }

    private int runOnDeployments(StackOptions one) {
        try (Aws aws = account.connect(one.readProviderKeys(), options::warn)) {
            DeploymentFinder finder = new DeploymentFinder(aws, parallel(), one.givenStack(), one.projects());
            if (needsEveryHold()) {
                finder.addUnservedHooks();
            }
            Fleet fleet = finder.fleet();
            return take(fleet, select(one, fleet));
        }
    }

    /** What could not be read may be why {@code --env} finds nothing. */
    private List<Entry> select(StackOptions one, Fleet fleet) {
        try {
            return one.select(
                    fleet.entries(),
                    entry -> List.of(
                            entry.key(),
                            entry.environment().key(),
                            fleet.stackOf(entry) + "/" + entry.environment().key()),
                    Set.of());
        } catch (ConfigException e) {
            fleet.gaps().forEach(gap -> options.warn(gap.toString()));
            throw e;
        }
    }

    /** Says where an instance was looked for. */
    final String searched(Fleet fleet) {
        return "any environment of " + (fleet.stacks().size() == 1 ? "this stack" : "these stacks")
                + (options.narrowed() ? " that --env names" : "");
    }

    final Screen out() {
        return new Screen(options.out(), Ansi.AUTO);
    }

    /** Never in colour: Java can tell only whether stdout is a terminal. */
    final Screen err() {
        return new Screen(options.err(), Ansi.OFF);
    }

    final Parallel parallel() {
        return new Parallel(err()::line);
    }

    static String heading(Fleet fleet) {
        return (fleet.stacks().size() == 1 ? "Stack " : "Stacks ") + stackNames(fleet) + " in "
                + fleet.aws().place() + ", as " + fleet.aws().caller();
    }

    private static String stackNames(Fleet fleet) {
        return fleet.stacks().stream().map(stack -> Text.show(stack.name())).collect(Collectors.joining(", "));
    }

    /** Prints, once every stack is done, the report's fields after those that say where it is from. */
    final void printJson(Fleet fleet, Object... parts) {
        ObjectNode report = ReportJson.of(ImmutableMap.of(
                "stack",
                stackNames(fleet),
                "stacks",
                fleet.stacks(),
                "account",
                fleet.aws().account().id(),
                "region",
                fleet.aws().account().region()));
        for (Object part : parts) {
            report.setAll(ReportJson.of(part));
        }
        reports.add(report);
    }
}
