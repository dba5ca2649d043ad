package dev.gracefuldrain.rehearsal.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * A whole rehearsal.
 *
 * @param scenario {@code scale-in}, {@code without-drain}, {@code deploy} or a fault's name
 */
public record Results(String scenario, List<EnvironmentResult> environments) {
    public static final String DEPLOY = "deploy";

    public Results {
        environments = List.copyOf(environments);
    }

    /** Whether no environment failed. */
    @JsonProperty
    public boolean passed() {
        return count(Verdict.FAILED) == 0;
    }

    public long count(Verdict verdict) {
        return environments.stream().filter(each -> each.verdict() == verdict).count();
    }
}
