package dev.gracefuldrain.cli;

import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.hooks.DeployHooks;
import dev.gracefuldrain.hooks.Deployer;
import dev.gracefuldrain.hooks.HookFile;
import dev.gracefuldrain.hooks.HookFile.State;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.GroupRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Set;
import dev.gracefuldrain.hooks.Bundle;
import dev.gracefuldrain.hooks.TeamHooks;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "deploy-hooks",
        header = "Write the hooks that let one environment's workers finish their jobs before a deploy in place.",
        description = "Ship them with the application. They need no AWS call and nothing of the stack, and neither does"
                + " this command. It never replaces a file that it did not write.",
        footer = "%nExit status: 0 written or current, 1 --check found a file stale, 2 bad usage or config.")
final class DeployHooksCommand implements Callable<Integer> {
    @Mixin
    private StackOptions options = new StackOptions();

    @Option(names = "--out", paramLabel = "DIR", description = "The root of the application's bundle.")
    private @Nullable Path out;

    @Option(names = "--zip", paramLabel = "FILE", description = "A source bundle to add them to, in place of --out.")
    private @Nullable Path zip;

    @Option(names = "--for", paramLabel = "SERVICE", description = "beanstalk, which is the default, or codedeploy.")
    private Deployer deployer = Deployer.BEANSTALK;

    @Option(
            names = "--deploy-timeout",
            paramLabel = "DURATION",
            description =
                    "The deploy's own limit, which the wait has to fit. Default: 600s on Beanstalk, 3600s on CodeDeploy.")
    private @Nullable String deployTimeout;

    @Option(names = "--check", description = "Write nothing, and exit 1 if a file is missing or stale.")
    private boolean check;

    @Override
    public Integer call() {
        Duration limit = deployTimeout == null
                ? deployer.usualLimit()
                : DurationOption.read(
                        "--deploy-timeout",
                        deployTimeout,
                        Deployer.LONGEST_LIMIT,
                        "3600s, the longest that a deploy may take");
        Environment environment = chosen();
        DeployHooks hooks = new DeployHooks(deployer, specOf(environment), limit);
        Path place = out == null ? zip : out;
        if (place == null || (out != null && zip != null)) {
            throw new ConfigException("name the bundle once: a folder with --out, or a source bundle with --zip");
        }
        List<HookFile> found;
        try {
            Bundle bundle = zip == null ? Bundle.inFolder(place) : Bundle.inZip(place);
            found = compareAndWrite(hooks, bundle, place);
            TeamHooks.warnings(deployer, bundle).forEach(options::warn);
            warnOfTarget(environment, bundle);
        } catch (IOException e) {
            throw new ConfigException(
                    zip == null
                            ? "--out: cannot use " + e.getMessage() + ": name a folder that you may write to"
                            : "--zip: cannot use " + zip + " (" + e.getMessage()
                                    + "), so it is as it was: name a zip file that you may replace");
        }
        boolean ok = !check || found.stream().allMatch(file -> file.state() == State.CURRENT);
        hooks.howToWaitLonger().ifPresent(options::warn);
        if (options.json()) {
            options.printJson(ImmutableMap.of(
                    "ok", ok,
                    "environment", environment.key(),
                    "out", place.toString(),
                    "files", found,
                    "waitSeconds", hooks.longestWait().toSeconds(),
                    "resumeAfterSeconds", hooks.resumeAfter().toSeconds(),
                    "appspec", hooks.appspec()));
        } else {
            print(hooks, place, found, ok);
        }
        return ok ? ExitCode.OK : AwsCommand.FOUND_A_PROBLEM;
    }

    private Environment chosen() {
        if (!options.narrowed()) {
            throw new ConfigException("hooks are for one environment: name its entry with --env");
        }
        List<Environment> named =
                options.select(StackConfig.parse(options.read()).environments());
        if (named.size() > 1) {
            throw new ConfigException("--env names " + named.size() + " entries, and hooks are for one: name one, like "
                    + named.get(0).key());
        }
        return named.get(0);
    }

    private DrainSpec specOf(Environment environment) {
        String key = environment.key();
        if (environment.isOff()) {
            throw new ConfigException(key + ": its mode is off, so nothing may drain it: use observe or enforce");
        }
        if (environment.settings().hasEncryptedStep()) {
            throw new ConfigException(key + ": a step has a secure: line, and a hook is a plain file in your bundle:"
                    + " let the line read its secret on the instance");
        }
        DrainSpec spec = environment.spec();
        if (QuietScript.stepsOf(spec).isEmpty()) {
            options.warn(key
                    + " has steps only for requests, which a deploy's hooks leave alone: add auto or a worker's step");
        }
        if (spec.steps().stream()
                .anyMatch(step -> step instanceof CommandStep lines
                        && lines.quiet().isPresent()
                        && lines.resume().isEmpty())) {
            options.warn(key
                    + " has a command step with quiet and no resume, which the hooks will not run: add a resume line");
        }
        return spec;
    }

    private void warnOfTarget(Environment environment, Bundle bundle) throws IOException {
        if (deployer != Deployer.BEANSTALK) {
            return;
        }
        if (environment.existing().filter(GroupRef::beanstalk).isEmpty()) {
            options.warn(environment.key() + " is no Beanstalk environment, so nothing will run these hooks:"
                    + " for CodeDeploy, add --for codedeploy");
        }
        if (bundle.read("cron.yaml").isPresent()
                || environment.spec().steps().stream().anyMatch(step -> step.type().equals("beanstalkWorker"))) {
            options.warn(environment.key() + " seems to be a worker tier. Beanstalk stops sqsd before any hook, so a job"
                    + " that finishes during a deploy will run again: deploy with Immutable if that matters");
        }
    }

    /** Returns what was there before. Nothing is written unless all of it can be. */
    private List<HookFile> compareAndWrite(DeployHooks hooks, Bundle bundle, Path place) throws IOException {
        List<HookFile> found = HookFile.compare(hooks, bundle);
        Map<String, String> written = new LinkedHashMap<>(hooks.files());
        Set<String> removed = new HashSet<>();
        for (HookFile file : found) {
            if (file.state() == State.FOREIGN && !check) {
                throw new ConfigException(place.resolve(file.path())
                        + " was not written by graceful-drain, so nothing was changed: rename it");
            } else if (file.state() == State.CURRENT) {
                written.remove(file.path());
            } else if (file.state() == State.OBSOLETE) {
                removed.add(file.path());
            }
        }
        if (!check && !(written.isEmpty() && removed.isEmpty())) {
            bundle.change(written, removed);
        }
        return found;
    }

    private void print(DeployHooks hooks, Path place, List<HookFile> found, boolean ok) {
        for (HookFile file : found) {
            String done = file.state() == State.OBSOLETE ? "removed" : "wrote";
            options.out()
                    .printf(
                            "%-8s %s%n",
                            check || file.state() == State.CURRENT ? file.state() : done, place.resolve(file.path()));
        }
        if (!ok) {
            options.out().println("Run this again without --check to write them.");
        } else if (!check) {
            options.out()
                    .printf(
                            "A deploy waits up to %s for jobs. If it then fails, the workers come back within %s.%n",
                            Durations.format(hooks.longestWait()), Durations.format(hooks.resumeAfter()));
            hooks.appspec().ifPresent(lines -> options.out().printf("%nAdd these lines to appspec.yml:%n%n%s", lines));
        }
        options.out().flush();
    }
}
