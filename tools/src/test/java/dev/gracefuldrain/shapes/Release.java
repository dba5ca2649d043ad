package dev.gracefuldrain.shapes;

import java.time.Instant;
import java.util.List;

/**
 * The end of a drain, as Auto Scaling and the jobs saw it.
 *
 * @param outcome the name on the script's last line
 * @param lost the jobs that had not finished at the release, with any that began after a clean one
 * @param log all that the script printed
 */
record Release(int exitCode, String outcome, Instant at, List<String> lost, String log) {
    /** The outcome of a script that was still waiting when the test gave up. */
    static final String HELD = "held";

    boolean isDrained() {
        return exitCode == 0 && outcome.equals("drained");
    }
}
