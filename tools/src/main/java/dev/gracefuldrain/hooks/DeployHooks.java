package dev.gracefuldrain.hooks;

import com.google.common.collect.Comparators;
import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One environment's hooks.
 *
 * @param limit the time after which the deployer gives up on the deploy
 */
public record DeployHooks(Deployer deployer, DrainSpec spec, Duration limit) {
    /** A deploy that has not started the workers this long after its hook is taken to have failed. */
    private static final Duration LONGEST_RESTART = Duration.ofMinutes(10);

    /** The first hook may give a last call after its wait. */
    private static final Duration HOOK_SLACK = Duration.ofMinutes(1);

    /** How long the first hook waits for jobs. */
    public Duration longestWait() {
        Duration room = limit.minus(Comparators.min(deployer.ownShare(), limit.dividedBy(2)));
        return Comparators.min(spec.timing().timeout(), Duration.ofSeconds(Math.max(1, room.toSeconds())));
    }

    /** How long after the first hook the workers come back by themselves, if the second never runs. */
    public Duration resumeAfter() {
        return Comparators.min(limit, LONGEST_RESTART);
    }

    /** Each file's text, by its path in the bundle. */
    public Map<String, String> files() {
        Map<String, String> files = new LinkedHashMap<>();
        deployer.before().forEach(path -> files.put(path, before(path)));
        deployer.after().forEach(path -> files.put(path, QuietScript.afterDeploy()));
        files.put(deployer.program(), program());
        return files;
    }

    /** It holds only the settings that a deploy uses, so that environments which differ in the others can share it. */
    private String program() {
        DrainSpec used = DrainSpec.of(spec.steps().toArray(DrainStep[]::new))
                .withIgnore(spec.ignore())
                .withTiming(Timing.of(Deployer.LONGEST_LIMIT, Optional.empty(), Duration.ZERO));
        return QuietScript.beforeDeploy(used, longestWait(), resumeAfter());
    }

    private String before(String path) {
        Path folder = Path.of(path).resolveSibling(".").normalize();
        String program = folder.relativize(Path.of(deployer.program())).toString();
        return QuietScript.hookBeforeDeploy(program, longestWait(), resumeAfter(), deployer == Deployer.CODEDEPLOY);
    }

    /** Says what to raise, if the wait is shorter than the entry's timeout. */
    public Optional<String> howToWaitLonger() {
        Duration timeout = spec.timing().timeout();
        if (longestWait().equals(timeout)) {
            return Optional.empty();
        }
        String capped = "a deploy waits " + Durations.format(longestWait()) + " for jobs, not the entry's "
                + Durations.format(timeout) + ", to fit its own limit of " + Durations.format(limit) + ". ";
        if (limit.equals(Deployer.LONGEST_LIMIT)) {
            return Optional.of(
                    capped
                            + "No deploy in place can wait longer: replace the instances instead, so that the lifecycle hook holds them");
        }
        long needed = Comparators.min(timeout.plus(deployer.ownShare()), Deployer.LONGEST_LIMIT)
                .toSeconds();
        String setting = deployer == Deployer.BEANSTALK
                ? "Timeout under aws:elasticbeanstalk:command"
                : "the time that ApplicationStop's scripts may take in all";
        return Optional.of(capped + "For longer, raise " + setting + " to " + needed + ", and pass --deploy-timeout "
                + needed + "s");
    }

    /** The lines for CodeDeploy's {@code appspec.yml}. Beanstalk finds its hooks by their folders. */
    public Optional<String> appspec() {
        return deployer != Deployer.CODEDEPLOY
                ? Optional.empty()
                : Optional.of("""
                        hooks:
                          ApplicationStop:
                            - location: %s  # before your own scripts
                              timeout: %d  # the timeouts of your own may add up to %d
                              runas: root
                          ApplicationStart:
                            - location: %s  # after your own scripts
                              timeout: 300
                              runas: root
                        """.formatted(
                                deployer.before().get(0),
                                longestWait().plus(HOOK_SLACK).toSeconds(),
                                Deployer.LONGEST_LIMIT
                                        .minus(longestWait())
                                        .minus(HOOK_SLACK)
                                        .toSeconds(),
                                deployer.after().get(0)));
    }
}
