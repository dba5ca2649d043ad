package dev.gracefuldrain.operations.doctor;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that {@code doctor} found.
 *
 * @param findings those that belong to no environment
 * @param notEnrolled workers first
 */
public record Diagnosis(List<Result> environments, List<Finding> findings, List<Unenrolled> notEnrolled) {
    /** One environment. {@code instances} counts those in service, and only a probe finds {@code work} and {@code services}. */
    public record Result(
            String key,
            String stack,
            Verdict verdict,
            List<String> groups,
            int instances,
            List<Finding> findings,
            List<Work> work,
            List<Service> services,
            Optional<String> version,
            Optional<String> script) {}

    /** A Beanstalk environment that no entry names, with a line to paste under {@code environments}. */
    public record Unenrolled(String name, boolean worker, String config) {}

    public boolean passes() {
        return Stream.concat(findings.stream(), environments.stream().flatMap(result -> result.findings().stream()))
                .noneMatch(Finding::isProblem);
    }
}
