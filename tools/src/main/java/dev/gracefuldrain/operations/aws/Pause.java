package dev.gracefuldrain.operations.aws;

import java.time.Duration;

/** The wait between two polls of AWS. */
public final class Pause {
    private Pause() {}

    /** An interrupt ends the command, since some of these loops run for hours. */
    public static void of(Duration length) {
        try {
            Thread.sleep(length.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OperationException("interrupted while waiting for AWS: `status` shows what is still going on");
        }
    }
}
