package dev.gracefuldrain.operations.drains;

import com.google.common.base.Strings;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.contract.OutcomeLine;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.contract.ScriptExit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;

/**
 * What became of one command to quiet or resume an instance.
 *
 * @param outcome the script's own, or one of the constants here where the script has not said
 */
public record QuietAnswer(String outcome, String detail) {
    static final String SENT = "sent";
    static final String RUNNING = "running";
    static final String UNREACHABLE = "unreachable";
    static final String UNKNOWN = "unknown";

    private static final List<String> NEVER_DELIVERED = List.of("DeliveryTimedOut", "Undeliverable", "Terminated");

    /** Reads a command that has ended. */
    static QuietAnswer of(GetCommandInvocationResponse ended) {
        Optional<OutcomeLine> last = OutcomeLine.endOf(Strings.nullToEmpty(ended.standardOutputContent()));
        if (last.isPresent()) {
            return new QuietAnswer(last.get().name(), last.get().detail());
        }
        String status = Strings.nullToEmpty(ended.statusDetails());
        return NEVER_DELIVERED.contains(status.replace(" ", ""))
                ? new QuietAnswer(UNREACHABLE, "SSM could not deliver the command (" + status + "): run doctor")
                : new QuietAnswer(UNKNOWN, "the command ended (" + status + ") before its script reported");
    }

    public boolean hasEnded() {
        return !outcome.equals(SENT) && !outcome.equals(RUNNING);
    }

    /** Whether the instance is as the command wanted it. */
    public boolean succeeded() {
        return isOneOf(QuietCommand.QUIET, QuietCommand.RESUMED, QuietCommand.NOT_QUIET);
    }

    /** Whether the instance is as it was before the command. */
    boolean changedNothing() {
        return outcome.equals(UNREACHABLE)
                || outcome.equals(Outcome.NOTHING_FOUND.toString())
                || isOneOf(QuietCommand.REFUSED, ScriptExit.BAD_PARAMETERS);
    }

    private boolean isOneOf(ScriptExit... exits) {
        return Stream.of(exits).anyMatch(exit -> exit.name().equals(outcome));
    }
}
