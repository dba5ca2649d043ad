package dev.gracefuldrain.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.cli.MadeUpPast;
import dev.gracefuldrain.cli.Ran;
import dev.gracefuldrain.cli.UnreadAccount;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Checks {@code report} against made-up accounts with known answers, and prints its calls and time. It leaves each page in target. */
public final class ReportBench {
    private ReportBench() {}

    public static void main(String[] args) throws IOException {
        for (int size : List.of(3, 300)) {
            measure(size, false);
        }
        double small = measure(100, false);
        double large = measure(1000, false);
        measure(1000, true);
        System.out.printf("10 times the environments take %.1f times as long; target: at most 12%n", large / small);
        System.exit(large / small <= 12 ? 0 : 1);
    }

    /** With faults, one call in seven is throttled, and one more run has CloudWatch denied. */
    private static double measure(int size, boolean withFaults) throws IOException {
        Path folder = Files.createDirectories(Path.of("target/report-bench"));
        try (UnreadAccount account = new UnreadAccount(folder)) {
            MadeUpPast past = new MadeUpPast(account, size);
            if (withFaults) {
                past.throttle();
            }
            long start = System.nanoTime();
            Ran report = account.run(
                            "report",
                            "--json",
                            "--html",
                            folder.resolve(size + ".html").toString())
                    .exited(0);
            double seconds = (System.nanoTime() - start) / 1e9;
            past.check(report.json());
            List<Call> calls = account.aws.journal().calls();
            System.out.printf(
                    "%d environments: every count right, %d calls (%d throttled), %.1f s, %d lines of progress%n",
                    size,
                    calls.size(),
                    calls.stream().filter(call -> !call.succeeded()).count(),
                    seconds,
                    report.err().lines().count() - 1);
            if (withFaults) {
                account.aws.faults().clear();
                account.aws.faults().add(Fault.deny("GetMetricStatistics"));
                JsonNode denied = account.run("report", "--json").exited(1).json();
                assertThat(denied.at("/totals/incomplete").asInt()).isEqualTo(size / 4);
                assertThat(denied.at("/totals/terminations"))
                        .isEqualTo(report.json().at("/totals/terminations"));
                System.out.printf(
                        "with CloudWatch denied: %d workers are incomplete, and the other counts stand%n", size / 4);
            }
            return seconds;
        }
    }
}
