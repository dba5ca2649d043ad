package dev.gracefuldrain.cli;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.hooks.Bundle;
import dev.gracefuldrain.hooks.BundleUpdate;
import dev.gracefuldrain.hooks.BundleUpdate.Found;
import dev.gracefuldrain.hooks.BundleUpdate.State;
import dev.gracefuldrain.hooks.DeployHooks;
import dev.gracefuldrain.hooks.Deployer;
import dev.gracefuldrain.hooks.FolderBundle;
import dev.gracefuldrain.hooks.TargetWarnings;
import dev.gracefuldrain.hooks.TeamHooks;
import dev.gracefuldrain.hooks.ZipBundle;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.Durations;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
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

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "The root of the application's bundle. Give this or --zip.")
    private @Nullable Path out;

    @Option(
            names = "--zip",
            paramLabel = "FILE",
            description = "A source bundle to add the hooks to, so that nothing is committed.")
    private @Nullable Path zip;

    @Option(names = "--for", paramLabel = "SERVICE", description = "beanstalk, which is the default, or codedeploy.")
    private Deployer deployer = Deployer.BEANSTALK;

    @Option(
            names = "--deploy-timeout",
            paramLabel = "DURATION",
            description =
                    "The deploy's own limit, which the wait has to fit. Default: 600s on Beanstalk, 3600s on CodeDeploy.")
    private @Nullable String deployTimeout;

    @Option(
            names = "--check",
            description = "Write nothing, and exit 1 if a file is missing, or would behave otherwise than a new one.")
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
        if (out != null && zip == null) {
            try {
                return run(environment, hooks, new FolderBundle(out), out);
            } catch (IOException e) {
                throw new ConfigException(
                        "--out: cannot use " + e.getMessage() + ": name a folder that you may write to");
            }
        }
        if (zip == null || out != null) {
            throw new ConfigException("name the application's bundle once: --out DIR for a folder, or --zip FILE");
        }
        if (!Files.isRegularFile(zip)) {
            throw new ConfigException(
                    "--zip: " + zip + " is no file: make the source bundle first, or use --out for a folder");
        }
        try (ZipBundle bundle = new ZipBundle(zip)) {
            return run(environment, hooks, bundle, zip);
        } catch (IOException e) {
            String why = e instanceof FileSystemException
                    ? "cannot use " + e.getMessage()
                    : Throwables.getRootCause(e).getMessage();
            throw new ConfigException(
                    "--zip: " + zip + " was not changed (" + why + "): name a zip of the application's"
                            + " root, in a folder that you may write to, or use --out before you make the zip");
        }
    }

    private int run(Environment environment, DeployHooks hooks, Bundle bundle, Path place) throws IOException {
        BundleUpdate update = BundleUpdate.of(bundle, hooks);
        TargetWarnings.of(environment, bundle, deployer).ifPresent(options::warn);
        TeamHooks.warnings(bundle, deployer).forEach(options::warn);
        if (!check) {
            update.obstacle().ifPresent(path -> {
                throw new ConfigException(
                        bundle.show(path) + " was not written by graceful-drain, so nothing was changed: rename it");
            });
            update.apply();
        }
        boolean ok = !check || update.isCurrent();
        hooks.howToWaitLonger().ifPresent(options::warn);
        if (options.json()) {
            options.printJson(ImmutableMap.of(
                    "ok", ok,
                    "environment", environment.key(),
                    "out", place.toString(),
                    "files", update.found(),
                    "waitSeconds", hooks.longestWait().toSeconds(),
                    "resumeAfterSeconds", hooks.resumeAfter().toSeconds(),
                    "appspec", hooks.appspec()));
        } else {
            print(hooks, update, ok);
        }
        return ok ? ExitCode.OK : AwsCommand.FOUND_A_PROBLEM;
    }

    private Environment chosen() {
        if (!options.narrowed()) {
            throw new ConfigException("hooks are for one environment: name its entry with --env");
        }
        List<Environment> named =
                options.select(StackConfig.parse(options.readAndName()).environments());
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

    private void print(DeployHooks hooks, BundleUpdate update, boolean ok) {
        for (Found file : update.found()) {
            String change = update.wanted().containsKey(file.path()) ? "wrote" : "removed";
            options.out()
                    .printf(
                            "%-8s %s%n",
                            check || file.state() == State.CURRENT ? file.state() : change,
                            update.bundle().show(file.path()));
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
