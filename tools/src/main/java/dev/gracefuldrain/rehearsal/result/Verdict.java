package dev.gracefuldrain.rehearsal.result;

/** Whether an environment did what is promised for the scenario. Without a drain, the promise is a lost job. */
public enum Verdict {
    PASSED,
    FAILED,
    SKIPPED
}
