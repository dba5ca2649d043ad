package dev.gracefuldrain.rehearsal.aws.ssm;

import com.google.common.base.Ascii;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * How far an invocation has come.
 *
 * @param details finer than the status, like {@code DeliveryTimedOut}
 * @param code the exit code, or -1
 * @param stdout empty until the step has ended
 */
public record Progress(
        Instant at, String status, String details, int code, Optional<Instant> started, String stdout, String stderr) {
    public boolean isFinal() {
        return status.matches("Success|Failed|TimedOut|Cancelled");
    }

    static Progress pending() {
        return new Progress(Instant.now(), "Pending", "Pending", -1, Optional.empty(), "", "");
    }

    Progress starting() {
        return new Progress(Instant.now(), "InProgress", "InProgress", -1, Optional.of(Instant.now()), "", "");
    }

    Progress becoming(String newStatus, String newDetails) {
        return new Progress(Instant.now(), newStatus, newDetails, code, started, stdout, stderr);
    }

    /** The agent's reading of an exit code. It would reboot on 194; here that fails. */
    Progress exiting(int exitCode, String out, String err) {
        String ended = status.equals("Cancelling")
                ? "Cancelled"
                : switch (exitCode) {
                    case 0, 168 -> "Success";
                    case 137 -> "TimedOut";
                    default -> "Failed";
                };
        return new Progress(
                Instant.now(),
                ended,
                ended.equals("TimedOut") ? "ExecutionTimedOut" : ended,
                exitCode,
                started,
                Ascii.truncate(out, 24_000, "\n--output truncated--"),
                Ascii.truncate(err, 8_000, "\n--error truncated--"));
    }

    Progress aged(Duration by) {
        return new Progress(at.minus(by), status, details, code, started.map(time -> time.minus(by)), stdout, stderr);
    }
}
