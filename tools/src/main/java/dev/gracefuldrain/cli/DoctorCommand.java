package dev.gracefuldrain.cli;

import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Doctor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        header = "Say whether each environment's next scale-in will drain, and how to fix it if not.",
        description =
                "Compares the account with the stack's config, and looks for what could cut a drain short. It only"
                        + " reads. A check that it may not make is unknown, never fine. Without --env it also lists the Beanstalk"
                        + " environments that are not enrolled.",
        footer = "%nExit status: 0 fine, 1 a failure, warning or unknown, 2 bad usage, config or credentials.")
final class DoctorCommand extends AwsCommand {
    @Mixin
    private CheckOptions checks = new CheckOptions();

    @Option(names = "--verbose", description = "Show each environment in full, however many screens that takes.")
    private boolean verbose;

    @Override
    void validate() {
        checks.request();
    }

    @Override
    boolean takesSeveralStacks() {
        return true;
    }

    @Override
    int run(Fleet fleet, List<Entry> entries) {
        Doctor doctor = new Doctor(fleet, entries, checks.request(), parallel());
        Diagnosis diagnosis = options.narrowed() ? doctor.examineNamed() : doctor.examineAccount();
        boolean ok = diagnosis.passes();
        List<String> notChecked = fleet.fromAws() ? Doctor.NEEDS_CONFIG : List.of();
        if (options.json()) {
            printJson(fleet, Map.of("ok", ok), diagnosis, Map.of("notChecked", notChecked));
        } else {
            out().line(heading(fleet));
            show(diagnosis, fleet.stacks().size() > 1, notChecked.isEmpty() ? 1 : 3);
            if (!notChecked.isEmpty()) {
                out().line("Not checked, since that needs the config: " + String.join(", and ", notChecked) + ".");
                out().line("`pulumi preview --refresh` shows both.");
            }
        }
        if (!fleet.fromAws() && !fleet.gapsThatCount().isEmpty()) {
            return ExitCode.USAGE;
        }
        return ok ? ExitCode.OK : FOUND_A_PROBLEM;
    }

    /** Shows as much as fits this stack's share of the screen, beside the lines that frame it. */
    private void show(Diagnosis diagnosis, boolean namesStacks, int otherLines) {
        List<Consumer<Screen>> views = new ArrayList<>();
        views.add(screen -> new DiagnosisView(screen, namesStacks).all(diagnosis));
        if (!verbose && !(options.narrowed() && diagnosis.environments().size() == 1)) {
            IntStream.iterate(FleetSummaryView.MOST_PROBLEMS, most -> most >= 0, most -> most - 1)
                    .forEach(most -> views.add(screen -> new FleetSummaryView(screen, most).show(diagnosis)));
        }
        out().firstThatFits((Screen.HEIGHT + 1) / options.forEachStack().size() - 1 - otherLines, views);
    }
}
