package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** One run of the drain script. */
public record Drain(RunningCommand command) {
    /** A moment as the script's log shows it, on an instance with this machine's time zone. */
    static String logTime(Instant moment) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").format(moment.atZone(ZoneId.systemDefault()));
    }

    public void awaitOutput(String text) {
        command.awaitOutput(text);
    }

    /** Asserts the exit code, the outcome on the last line and a silent stderr. Returns the whole output. */
    public String endsWith(int exitCode, String outcome) {
        CommandResult result = command.await();
        assertThat(result.exitCode()).as("%s", result).isEqualTo(exitCode);
        assertThat(result.stdout().lines().toList()).last().asString().startsWith("outcome: " + outcome);
        assertThat(result.stderr()).isEmpty();
        return result.stdout();
    }

    public void kill() {
        command.killGroup();
        assertThat(command.await().exitCode()).isEqualTo(137);
    }
}
