package dev.gracefuldrain.cli;

import com.google.common.collect.ImmutableList;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.Suggestion;
import dev.gracefuldrain.rehearsal.DeployRehearsal;
import dev.gracefuldrain.rehearsal.Options;
import dev.gracefuldrain.rehearsal.RehearsedStack;
import dev.gracefuldrain.rehearsal.Scenario;
import dev.gracefuldrain.rehearsal.instance.Isolation;
import dev.gracefuldrain.rehearsal.report.HtmlReport;
import dev.gracefuldrain.rehearsal.result.Results;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.spec.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rehearse",
        header = "Scale a busy local instance in, and show what became of its work. Needs no AWS.",
        description = "Runs the real program, dispatcher and drain script against a local AWS. Each environment gets an"
                + " instance in Linux namespaces, with real workloads for its steps.")
final class RehearseCommand implements Callable<Integer> {
    @Mixin
    private StackOptions options = new StackOptions();

    @Option(
            names = "--fault",
            paramLabel = "NAME",
            completionCandidates = FaultNames.class,
            description = "Make one thing go wrong, and check that it is handled: ${COMPLETION-CANDIDATES}.")
    private @Nullable String fault;

    @Option(names = "--without-drain", description = "Show the same scale-in with no drain, which loses the job.")
    private boolean withoutDrain;

    @Option(
            names = "--deploy",
            description = "Deploy in place instead, as Beanstalk does, with the deploy's hooks and without them.")
    private boolean deploy;

    @Option(
            names = "--run-commands",
            description = "Run your own command and after lines, on this machine. Otherwise stand-ins replace them.")
    private boolean runCommands;

    @Option(
            names = Isolation.FLAG,
            description = "Use no namespaces. The drain then signals every matching process on this machine, so use it"
                    + " only on a throw-away one.")
    private boolean noIsolation;

    @Option(
            names = "--parallel",
            paramLabel = "N",
            description = "How many environments at once. Default: ${DEFAULT-VALUE}.")
    private int parallel = Options.DEFAULT_PARALLEL;

    @Option(names = "--strict", description = "Exit 1 if an environment is skipped, too.")
    private boolean strict;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also run each scale-in without the drain, and write both timelines as one HTML page.")
    private @Nullable Path report;

    /** Lists the faults' names for the help text. */
    static final class FaultNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Scenario.faults().stream().map(Scenario::label).iterator();
        }
    }

    @Override
    public Integer call() throws IOException {
        String system = System.getProperty("os.name");
        if (!system.equals("Linux")) {
            throw new ConfigException("rehearse needs Linux, and this is " + system + ". In the checkout, run"
                    + " `docker build --tag graceful-drain .` and then"
                    + " `docker run --rm --privileged --volume \"$PWD:/stack\" graceful-drain rehearse`");
        }
        if (parallel < 1) {
            throw new ConfigException("--parallel: " + parallel + " is too few: use 1 or more");
        }
        if (report != null) {
            OutputFile.checkWritable("--report", report);
        }
        if (deploy && (fault != null || withoutDrain || noIsolation)) {
            throw new ConfigException("--deploy has no faults, runs without the hooks by itself, and needs namespaces:"
                    + " leave out --fault, --without-drain and " + Isolation.FLAG);
        }
        Options how =
                new Options(scenario(), noIsolation ? Isolation.NONE : Isolation.NAMESPACES, parallel, report != null);
        RehearsedStack rehearsed = produce(how.scenario());
        List<Environment> chosen = options.select(rehearsed.environments());
        RehearsalPrinter printer = new RehearsalPrinter(
                options.json() ? new PrintWriter(Writer.nullWriter()) : options.out(),
                Ansi.AUTO,
                chosen.stream().map(Environment::key).toList());
        printer.begin(deploy ? Results.DEPLOY : how.scenario().label(), how.parallel());
        Results results = deploy
                ? DeployRehearsal.run(chosen, runCommands, parallel, printer)
                : rehearsed.rehearse(chosen, how, printer);
        printer.end(results);
        if (report != null) {
            Files.writeString(report, HtmlReport.of(results));
            options.err().println("Wrote " + report);
        }
        if (options.json()) {
            options.printJson(results);
        }
        return results.passed() && !(strict && results.count(Verdict.SKIPPED) > 0) ? 0 : 1;
    }

    private RehearsedStack produce(Scenario scenario) {
        RawConfig raw = options.readOrSample();
        RehearsedStack rehearsed = RehearsedStack.of(options.stackName(), raw, scenario, runCommands);
        rehearsed.stack().warnings().forEach(options::warn);
        if (raw.get(RawConfig.PROJECT + ":discover").isPresent()) {
            options.warn("discover needs an account, so each of its rules is rehearsed with one made-up match");
        }
        options.warnOfEncryptedValues(raw);
        return rehearsed;
    }

    private Scenario scenario() {
        String name = fault;
        if (name == null) {
            return withoutDrain ? Scenario.WITHOUT_DRAIN : Scenario.SCALE_IN;
        }
        if (withoutDrain) {
            throw new ConfigException("--fault: there is no drain to go wrong with --without-drain: leave one out");
        }
        return Scenario.faults().stream()
                .filter(each -> each.label().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new ConfigException("--fault: " + Text.show(name) + " is not a fault: "
                        + Suggestion.forWord(name, ImmutableList.copyOf(new FaultNames()))));
    }
}
