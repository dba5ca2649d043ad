package dev.gracefuldrain.operations.doctor;

import com.google.common.primitives.Longs;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.NginxStep;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A Beanstalk worker's queue settings against the drain's steps and timeout. */
final class SqsdCheck {
    private static final String WHERE = " under aws:elasticbeanstalk:sqsd";

    /** The beanstalkWorker step lets sqsd run this often, for this many seconds, while nginx refuses its requests. */
    private static final int TURNS = 3;

    private static final double TURN_SECONDS = 3.5;

    private SqsdCheck() {}

    static void check(
            Entry entry,
            Beanstalk beanstalk,
            Supplier<Reading<Map<String, Beanstalk.Description>>> all,
            Findings findings) {
        // An entry may name a Beanstalk environment's group directly.
        Optional<String> name = entry.groups().stream()
                .flatMap(group -> Fleet.beanstalkEnvironment(group).stream())
                .findFirst();
        if (name.isEmpty()) {
            return;
        }
        findings.read(Check.SQSD, all.get()).ifPresent(environments -> {
            Beanstalk.Description environment = environments.get(name.get());
            if (environment == null) {
                findings.unknown(
                        Check.SQSD,
                        "Beanstalk does not list environment " + name.get(),
                        "allow elasticbeanstalk:DescribeEnvironments on it to the identity that runs this command");
            } else if (environment.worker()) {
                findings.read(Check.SQSD, beanstalk.sqsdOptions(environment))
                        .ifPresent(options -> worker(entry.spec(), options, findings));
            } else if (entry.spec().steps().stream()
                    .anyMatch(step -> step instanceof BeanstalkWorkerStep && !step.optional())) {
                findings.fail(
                        Check.SQSD,
                        name.get() + " is a web server, so beanstalkWorker finds no sqsd",
                        "use the nginx step");
            }
        });
    }

    private static void worker(DrainSpec spec, Map<String, String> options, Findings findings) {
        long retries = option(options, "MaxRetries", 10);
        long errorPause = option(options, "ErrorVisibilityTimeout", 2);
        long longestJob = option(options, "InactivityTimeout", 299);
        long visibility = option(options, "VisibilityTimeout", 300);
        Duration timeout = spec.timing().timeout();
        if (has(spec, BeanstalkWorkerStep.class)) {
            // The poll that is open when sqsd is paused costs one more.
            long spent = 1 + TURNS * (long) Math.ceil(TURN_SECONDS / Math.max(errorPause, 1));
            if (retries <= spent) {
                findings.warn(
                        Check.SQSD,
                        "MaxRetries is " + retries + ", and one drain can cost a waiting message " + spent + " retries",
                        "raise MaxRetries to " + (spent + 1) + " or more" + WHERE);
            }
        } else if (!has(spec, NginxStep.class)) {
            findings.warn(
                    Check.SQSD,
                    "no step stops sqsd, so it starts jobs until the instance is gone",
                    "add the beanstalkWorker step");
        } else if (retries * errorPause <= timeout.toSeconds()) {
            findings.warn(
                    Check.SQSD,
                    "once nginx has quit, sqsd can spend a waiting message's " + retries + " retries in "
                            + format(retries * errorPause) + " and dead-letter it, while a drain may last "
                            + Durations.format(timeout),
                    "use the beanstalkWorker step in place of nginx, or raise ErrorVisibilityTimeout and MaxRetries"
                            + WHERE);
        }
        if (longestJob > timeout.toSeconds()) {
            findings.warn(
                    Check.SQSD,
                    "InactivityTimeout lets a job run for " + format(longestJob) + ", but the drain waits only "
                            + Durations.format(timeout),
                    "set timeout: " + format(longestJob) + ", or lower InactivityTimeout" + WHERE);
        }
        if (visibility < longestJob) {
            findings.warn(
                    Check.SQSD,
                    "VisibilityTimeout is " + format(visibility) + " and a job may run for " + format(longestJob)
                            + ", so a job that is being drained can start again on another worker",
                    "raise VisibilityTimeout above InactivityTimeout" + WHERE);
        }
    }

    private static boolean has(DrainSpec spec, Class<? extends DrainStep> type) {
        return spec.steps().stream().anyMatch(type::isInstance);
    }

    /** Beanstalk gives no value for an option that was never set. */
    private static long option(Map<String, String> options, String name, long beanstalksDefault) {
        return Optional.ofNullable(options.get(name)).map(Longs::tryParse).orElse(beanstalksDefault);
    }

    private static String format(long seconds) {
        return Durations.format(Duration.ofSeconds(seconds));
    }
}
