package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.instance.MissingProgramException;
import dev.gracefuldrain.rehearsal.instance.SystemdUnavailableException;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.spec.InvalidValueException;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/** Ends one environment's rehearsal early. */
final class ScenarioStopped extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Verdict verdict;

    private ScenarioStopped(Verdict verdict, String why) {
        super(why);
        this.verdict = verdict;
    }

    static ScenarioStopped failed(String why) {
        return new ScenarioStopped(Verdict.FAILED, why);
    }

    static ScenarioStopped skipped(String why) {
        return new ScenarioStopped(Verdict.SKIPPED, why);
    }

    /** Runs a scenario, and turns what can go wrong with its programs into a stop that says why. */
    static <T> T explaining(Supplier<T> scenario) {
        try {
            return scenario.get();
        } catch (MissingProgramException | SystemdUnavailableException | InvalidValueException e) {
            throw skipped(String.valueOf(e.getMessage()));
        } catch (CancellationException e) {
            throw e;
        } catch (IllegalStateException | IllegalArgumentException | UncheckedIOException e) {
            throw failed("the rehearsal could not go on: " + e.getMessage());
        }
    }

    Verdict verdict() {
        return verdict;
    }

    String why() {
        return String.valueOf(getMessage());
    }
}
