package dev.gracefuldrain.cli;

import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Doctor;
import java.util.List;
import java.util.Map;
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

    @Option(names = "--verbose", description = "With --probe, show each environment in full, however many there are.")
    private boolean verbose;

    @Override
    int run(Fleet fleet, List<Entry> entries) {
        Doctor doctor = new Doctor(fleet, entries, checks.probe, parallel());
        Diagnosis diagnosis = options.narrowed() ? doctor.examineNamed() : doctor.examineAccount();
        boolean ok = diagnosis.passes(checks.accepted);
        List<String> notChecked = fleet.fromAws() ? Doctor.NEEDS_CONFIG : List.of();
        if (options.json()) {
            printJson(fleet, Map.of("ok", ok), diagnosis, Map.of("notChecked", notChecked));
        } else {
            out().line(heading(fleet));
            DiagnosisView view =
                    new DiagnosisView(out(), checks.accepted, fleet.stacks().size() > 1);
            if (checks.probe) {
                view.inventory(diagnosis, verbose);
            } else {
                view.all(diagnosis);
            }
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
}
