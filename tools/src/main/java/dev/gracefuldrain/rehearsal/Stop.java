package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.result.Verdict;

/** Ends one environment's rehearsal early. */
final class Stop extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Verdict verdict;
    private final String why;

    private Stop(Verdict verdict, String why) {
        super(why);
        this.verdict = verdict;
        this.why = why;
    }

    static Stop failed(String why) {
        return new Stop(Verdict.FAILED, why);
    }

    static Stop skipped(String why) {
        return new Stop(Verdict.SKIPPED, why);
    }

    Verdict verdict() {
        return verdict;
    }

    String why() {
        return why;
    }
}
