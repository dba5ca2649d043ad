package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.result.Verdict;

/** Ends one environment's rehearsal early. */
final class ScenarioStopped extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Verdict verdict;
    private final String why;

    private ScenarioStopped(Verdict verdict, String why) {
        super(why);
        this.verdict = verdict;
        this.why = why;
    }

    static ScenarioStopped failed(String why) {
        return new ScenarioStopped(Verdict.FAILED, why);
    }

    static ScenarioStopped skipped(String why) {
        return new ScenarioStopped(Verdict.SKIPPED, why);
    }

    Verdict verdict() {
        return verdict;
    }

    String why() {
        return why;
    }
}
