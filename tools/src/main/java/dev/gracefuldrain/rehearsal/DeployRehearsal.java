package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.result.Results;
import dev.gracefuldrain.rehearsal.result.Verdict;
import java.util.List;
import java.util.function.Consumer;

/** Rehearses a deploy in place for each environment, with the hooks and without them. */
public final class DeployRehearsal {
    private DeployRehearsal() {}

    public static Results run(
            List<Environment> environments, boolean runCommands, int parallel, RehearsalListener listener) {
        return new Results(Results.DEPLOY, Rehearsal.sideBySide(environments, parallel, environment -> {
            EnvironmentResult result = both(environment, runCommands, listener);
            listener.finished(result);
            return result;
        }));
    }

    private static EnvironmentResult both(Environment environment, boolean runCommands, RehearsalListener listener) {
        String key = environment.key();
        if (environment.isOff()) {
            return EnvironmentResult.notRun(key, Verdict.SKIPPED, "its mode is off");
        }
        RehearsedEnvironment subject =
                new RehearsedEnvironment(key, environment.spec()).adaptedTo(Scenario.SCALE_IN, runCommands);
        EnvironmentResult hooked = one(subject, true, moment -> listener.saw(key, moment));
        return hooked.timeline().isEmpty() ? hooked : hooked.comparedWith(one(subject, false, moment -> {}));
    }

    private static EnvironmentResult one(RehearsedEnvironment subject, boolean withHooks, Consumer<Moment> listener) {
        try {
            return ScenarioStopped.explaining(() -> DeployRunner.run(subject, withHooks, listener));
        } catch (ScenarioStopped stop) {
            return EnvironmentResult.notRun(subject.key(), stop.verdict(), stop.why());
        }
    }
}
