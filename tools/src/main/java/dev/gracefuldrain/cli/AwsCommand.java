package dev.gracefuldrain.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;

/** What the commands that need an account share: signing in, finding the stack, and failing in one line. */
abstract class AwsCommand implements Callable<Integer> {
    static final int FOUND_A_PROBLEM = 1;

    /** A short run needs no progress. */
    private static final int WORTH_PROGRESS = 20;

    @Mixin
    StackOptions options = new StackOptions();

    /** Returns the exit status. The entries are those that {@code --env} leaves. */
    abstract int run(Fleet fleet, List<Entry> entries);

    /** Refuses bad arguments before AWS is asked. */
    void validate() {}

    @Override
    public final Integer call() {
        validate();
        RawConfig raw = options.read();
        StackConfig config = StackConfig.parse(raw);
        if (raw.get("aws:accessKey").isPresent()) {
            options.warn("aws:accessKey is not used here: credentials come from aws:profile or the environment");
        }
        try (Aws aws = Aws.connect(raw)) {
            Fleet fleet = Fleet.read(aws, options.stackName(), config);
            Set<String> keys = options
                    .select(fleet.entries().stream().map(Entry::environment).toList())
                    .stream()
                    .map(Environment::key)
                    .collect(Collectors.toSet());
            return run(
                    fleet,
                    fleet.entries().stream()
                            .filter(entry -> keys.contains(entry.key()))
                            .toList());
        }
    }

    final Screen out() {
        return new Screen(options.out(), Ansi.AUTO);
    }

    /** Never in colour: Java can tell only whether stdout is a terminal. */
    final Screen err() {
        return new Screen(options.err(), Ansi.OFF);
    }

    final Parallel parallel() {
        return showingProgress(err());
    }

    /** Shows each tenth of a long piece of work. */
    static Parallel showingProgress(Screen screen) {
        return new Parallel((what, done, total) -> {
            if (total >= WORTH_PROGRESS && done * 10 / total != (done - 1) * 10 / total) {
                screen.line(done + " of " + total + " " + what);
            }
        });
    }

    static String heading(Fleet fleet) {
        return "Stack " + Text.show(fleet.stack()) + " in " + fleet.place() + ", as "
                + fleet.aws().caller();
    }

    /** Prints the report's fields after those that say where it is from. */
    final void printJson(Fleet fleet, Object... parts) {
        ObjectNode report = ReportJson.of(ImmutableMap.of(
                "stack",
                fleet.stack(),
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
