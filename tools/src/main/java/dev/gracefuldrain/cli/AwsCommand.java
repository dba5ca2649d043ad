package dev.gracefuldrain.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.ConfigFiles;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.SoundEntries;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.deployed.DeploymentFinder;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;

/** What the commands that need an account share: signing in, finding the stack, and failing in one line. */
abstract class AwsCommand implements Callable<Integer> {
    static final int FOUND_A_PROBLEM = 1;

    @Mixin
    StackOptions options = new StackOptions();

    @Mixin
    private AccountOptions account = new AccountOptions();

    /** Returns the exit status. The entries are those that {@code --env} leaves. */
    abstract int run(Fleet fleet, List<Entry> entries);

    /** Refuses bad arguments before AWS is asked. */
    void validate() {}

    /** Whether {@code --from-aws} must also find the instances that are held by a hook with no dispatcher. */
    boolean needsEveryHold() {
        return false;
    }

    @Override
    public final Integer call() {
        validate();
        return account.fromAws ? runOnDeployments() : runOnConfig();
    }

    /** A mistake in one entry does not block the others, since the command may be needed in an incident. */
    private int runOnConfig() {
        ConfigFiles files = options.readFiles();
        SoundEntries sound = soundEntries(files);
        try (Aws aws = connect(files.lenient())) {
            Fleet fleet =
                    Fleet.read(aws, options.stackName(), sound.config()).without(sound.mistakes(), options::takes);
            List<String> asked = sound.mistakes().entries().stream()
                    .filter(mistake -> options.takes(mistake.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            if (!asked.isEmpty() && fleet.entries().stream().noneMatch(entry -> options.takes(entry.key()))) {
                throw new ConfigException(asked);
            }
            sound.mistakes().forEach((key, mistake) -> options.warn(Text.show(key) + " is left out: " + mistake));
            return run(
                    fleet,
                    options.select(
                            fleet.entries(),
                            entry -> List.of(entry.key()),
                            sound.mistakes().keySet()));
        }
    }

    private SoundEntries soundEntries(ConfigFiles files) {
        try {
            return SoundEntries.of(files);
        } catch (ConfigException e) {
            err().line("To work on what is deployed, whatever the config says, pass --from-aws.");
            throw e;
        }
    }

    private int runOnDeployments() {
        try (Aws aws = connect(options.readProviderKeys())) {
            DeploymentFinder finder = new DeploymentFinder(aws, parallel(), options.givenStack(), options.projects());
            if (needsEveryHold()) {
                finder.addUnservedHooks();
            }
            Fleet fleet = finder.fleet();
            return run(fleet, select(fleet));
        }
    }

    private Aws connect(RawConfig raw) {
        Aws.unusedKeys(raw).forEach(options::warn);
        return Aws.connect(account.applyTo(raw));
    }

    /** What could not be read may be why {@code --env} finds nothing. */
    private List<Entry> select(Fleet fleet) {
        try {
            return options.select(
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

    /** Prints the report's fields after those that say where it is from. */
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
        options.printJson(report);
    }
}
