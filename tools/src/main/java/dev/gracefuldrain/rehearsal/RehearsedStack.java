package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.Settings;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.program.DrainProgram;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Results;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.Mode;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A stack config, run through the real program under mocks and made ready for one scenario.
 *
 * @param environments all that the config names or discovers, as it has them
 * @param subjects by key, those that are not off, as they were deployed
 */
public record RehearsedStack(
        DeployedStack stack, List<Environment> environments, Map<String, RehearsedEnvironment> subjects) {
    public RehearsedStack {
        environments = List.copyOf(environments);
        subjects = Collections.unmodifiableMap(new TreeMap<>(subjects));
    }

    /** Throws {@link ConfigException} for a config that {@code pulumi preview} would refuse. */
    public static RehearsedStack of(String stackName, RawConfig raw, Scenario scenario, boolean runCommands) {
        StackConfig config = StackConfig.parse(raw);
        Map<String, RehearsedEnvironment> subjects = new ConcurrentHashMap<>();
        UnaryOperator<Environment> adapt = environment -> {
            RehearsedEnvironment subject = subject(environment).adaptedTo(scenario, runCommands);
            subjects.put(subject.key(), subject);
            return enforcing(environment, subject.spec());
        };
        DeployedStack stack = MockedProgram.run(
                stackName, MadeUpAccount.fitting(raw), context -> DrainProgram.run(context, raw, adapt));
        return new RehearsedStack(stack, config.resolve(stackName, stack.directory()), subjects);
    }

    /** Rehearses those of these environments that are not off. */
    public Results rehearse(List<Environment> chosen, Options options, RehearsalListener listener) {
        List<RehearsedEnvironment> rehearsed = chosen.stream()
                .flatMap(each -> Stream.ofNullable(subjects.get(each.key())))
                .toList();
        List<EnvironmentResult> skipped = chosen.stream()
                .filter(Environment::isOff)
                .map(each -> EnvironmentResult.notRun(each.key(), Verdict.SKIPPED, "its mode is off"))
                .toList();
        skipped.forEach(listener::finished);
        Results results = Rehearsal.run(stack, rehearsed, options, listener);
        return new Results(
                results.scenario(),
                Stream.concat(results.environments().stream(), skipped.stream())
                        .sorted(Comparator.comparing(EnvironmentResult::key))
                        .toList());
    }

    private static RehearsedEnvironment subject(Environment environment) {
        RehearsedEnvironment subject = new RehearsedEnvironment(environment.key(), environment.spec());
        return environment.settings().mode() == Mode.OBSERVE
                ? subject.noting(
                        "mode is enforce here but observe in your config: as deployed, no hook holds an instance")
                : subject;
    }

    private static Environment enforcing(Environment old, DrainSpec spec) {
        Settings settings = old.settings();
        return new Environment(
                old.key(),
                old.renamedFrom(),
                old.existing(),
                old.newGroup(),
                new Settings(
                        Optional.of(spec),
                        settings.role(),
                        Mode.ENFORCE,
                        settings.onMissing(),
                        settings.tags(),
                        settings.alarmTopic(),
                        settings.alarmTags(),
                        settings.scriptLogs(),
                        settings.allowQuiet(),
                        settings.accept(),
                        settings.secret()));
    }
}
