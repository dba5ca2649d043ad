package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.operations.aws.OperationException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import picocli.CommandLine.Option;

/** Asks before something that cannot be undone. */
final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    private boolean yes;

    /** Tests replace this with their own input. */
    InputStream answers = System.in;

    /** Returns only on a yes. The question goes to stderr, so that stdout can be JSON. */
    void require(Screen err, String question) {
        if (yes) {
            return;
        }
        err.line(question + " Type yes to go on:");
        String answer;
        try {
            answer = new BufferedReader(new InputStreamReader(answers, UTF_8)).readLine();
        } catch (IOException e) {
            throw new ConfigException(
                    "cannot read an answer (" + e.getMessage() + "), so nothing was done: pass --yes");
        }
        if (answer == null) {
            throw new ConfigException("there was no answer, so nothing was done: in a script, pass --yes");
        }
        if (!Ascii.equalsIgnoreCase(answer.strip(), "yes")) {
            throw new OperationException("the answer was not yes, so nothing was done");
        }
    }
}
