package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.doctor.Doctor;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of doctor's checks, which drill makes too. */
final class CheckOptions {
    @Option(
            names = "--probe",
            description =
                    "Also run the document on each instance, in a mode that signals nothing, to see what each step"
                            + " would find and whether the instance can reach Auto Scaling.")
    boolean probe;

    @Option(
            names = "--accept",
            paramLabel = "NAME",
            split = ",",
            description = "Let a warning or an unknown pass, by the name that doctor prints after it. A check's name"
                    + " alone accepts all of them. A failure never passes.")
    private List<String> accepted = new ArrayList<>();

    Doctor.Request request() {
        return new Doctor.Request(
                probe,
                accepted.stream()
                        .map(name -> Check.findingName("--accept", name))
                        .toList());
    }
}
