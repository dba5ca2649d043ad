package dev.gracefuldrain.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. */
@Command(
        name = "graceful-drain",
        description = "Lets Auto Scaling and Beanstalk instances finish their work before they go.",
        versionProvider = Version.class,
        footer = "%nExit status: 0 fine, 1 found a problem, 2 bad usage or config.",
        subcommands = {
            ReportCommand.class,
            InitCommand.class,
            RehearseCommand.class,
            RenderCommand.class,
            DoctorCommand.class,
            StatusCommand.class,
            DrillCommand.class,
            ReleaseCommand.class,
            QuietWorkersCommand.class,
            ResumeWorkersCommand.class,
            DeployHooksCommand.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        // Pulumi's SDK stalls on a pool of two threads. This must be set before anything uses the pool.
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "4");
        System.exit(commandLine().execute(args));
    }

    /** Tests give it their own streams. */
    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Main::badUsage)
                .setExecutionExceptionHandler(Main::failed);
    }

    private static int failed(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        StackFailure known = StackFailure.of(failure).orElseThrow(() -> failure);
        return fail(command, parsed.originalArgs(), known.errors(), known.status());
    }

    private static int badUsage(ParameterException failure, String[] args) {
        CommandLine command = failure.getCommandLine();
        int status = fail(command, List.of(args), List.of(String.valueOf(failure.getMessage())), ExitCode.USAGE);
        if (!UnmatchedArgumentException.printSuggestions(failure, command.getErr())) {
            command.usage(command.getErr());
        }
        return status;
    }

    private static int fail(CommandLine command, List<String> args, List<String> problems, int status) {
        Screen err = new Screen(command.getErr(), Ansi.OFF);
        problems.forEach(problem -> err.line("error: " + problem));
        if (args.contains("--json")) {
            ObjectNode report = JsonNodeFactory.instance.objectNode();
            problems.forEach(report.putArray("errors")::add);
            command.getOut().println(report.toPrettyString());
        }
        return status;
    }
}
