package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.report.Report;
import dev.gracefuldrain.operations.report.ReportReader;
import dev.gracefuldrain.operations.report.Row;
import dev.gracefuldrain.spec.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        header = "Show which environments need a drain, and what the drains have saved.",
        description =
                "Ranks every Beanstalk environment and group of a region by the work that its stops cut off. It only"
                        + " reads, and needs nothing deployed. A stack gives it no more than an account and a region.",
        footer = "%nExit status: 0 fine, 1 something could not be read, 2 bad usage, config or credentials.")
final class ReportCommand implements Callable<Integer> {
    @Mixin
    private StackOptions options = new StackOptions();

    @Mixin
    private AccountOptions account = new AccountOptions();

    @Option(
            names = "--since",
            paramLabel = "DURATION",
            description = "How far back to look, like 7d. Default, and the most: 42d.")
    private String since = "42d";

    @Option(names = "--html", paramLabel = "FILE", description = "Also write every row, with charts, as one page.")
    private @Nullable Path html;

    @Option(names = "--probe", description = "Add what runs in each enrolled environment, as doctor's probe finds it.")
    private boolean probe;

    private final List<String> places = new ArrayList<>();
    private final List<Row> rows = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private int worstStatus;

    @Override
    public Integer call() throws IOException {
        Instant until = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        Instant start =
                until.minus(DurationOption.read("--since", since, Report.LONGEST, "42d, which is all that AWS keeps"));
        if (html != null) {
            OutputFile.checkWritable("--html", html);
        }
        StackFailure.forEachStack(options, one -> read(one, start, until), (stack, failure) -> {
            failure.errors().forEach(error -> failures.add("stack " + Text.show(stack) + ": " + error));
            worstStatus = Math.max(worstStatus, failure.status());
        });
        if (rows.isEmpty() && failures.isEmpty()) {
            throw options.narrowed()
                    ? new ConfigException("--env matches no environment or group in " + String.join("; ", places))
                    : new OperationException("there is no Auto Scaling group in " + String.join("; ", places)
                            + ": --region or --profile may be wrong");
        }
        Report report = Report.of(start, until, places, rows, failures);
        if (html != null) {
            Files.writeString(html, ReportPage.of(report));
            options.err().println("Wrote " + html);
        }
        if (options.json()) {
            options.printJson(report);
        } else {
            ReportView.show(new Screen(options.out(), Ansi.AUTO), report);
        }
        return Math.max(worstStatus, report.ok() ? ExitCode.OK : AwsCommand.FOUND_A_PROBLEM);
    }

    /** Two stacks in one account and region would give the same rows. */
    private void read(StackOptions one, Instant start, Instant until) {
        RawConfig keys = account.fromAws || !one.hasStack() || one.namesStackById()
                ? one.readProviderKeys()
                : one.readFiles().lenient();
        try (Aws aws = account.connect(keys, options::warn)) {
            if (!places.contains(aws.place())) {
                Parallel parallel = new Parallel(new Screen(options.err(), Ansi.OFF)::line);
                rows.addAll(new ReportReader(aws, parallel, start, until).read(options::takes, probe));
                places.add(aws.place());
            }
        }
    }
}
