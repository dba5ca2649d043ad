package dev.gracefuldrain.operations.doctor;

import com.google.common.primitives.Longs;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.spec.AutoStep;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.NginxStep;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** A Beanstalk worker's queue settings against the drain's steps and timeout. */
final class SqsdCheck {
    private static final String WHERE = " under aws:elasticbeanstalk:sqsd";

    /** The beanstalkWorker step lets sqsd run this often, for this many seconds, while nginx refuses its requests. */
    private static final int TURNS = 3;

    private static final double TURN_SECONDS = 3.5;

    /** A message that is given back for this long outlasts the 20 s polls that a stopping sqsd still has open. */
    private static final long SAFE_ERROR_PAUSE = 30;

    private SqsdCheck() {}

    static void check(DrainSpec spec, Map<String, String> options, Findings findings) {
        long retries = option(options, "MaxRetries", 10);
        long errorPause = option(options, "ErrorVisibilityTimeout", 2);
        long longestJob = Beanstalk.longestJob(options).toSeconds();
        long visibility = option(options, "VisibilityTimeout", 300);
        Duration timeout = spec.timing().timeout();
        if (has(spec, BeanstalkWorkerStep.class) || has(spec, AutoStep.class)) {
            if (errorPause < SAFE_ERROR_PAUSE) {
                findings.warn(
                        Check.SQSD,
                        "ErrorVisibilityTimeout",
                        "ErrorVisibilityTimeout is " + format(errorPause)
                                + ", so a stopping sqsd takes back the messages that it has refused, and can hide them"
                                + " from other workers for " + format(visibility) + " or use up their retries",
                        "raise ErrorVisibilityTimeout to " + SAFE_ERROR_PAUSE + " or more" + WHERE);
            }
            // The polls that are open when sqsd is paused cost one more.
            long spent = 1 + TURNS * (long) Math.ceil(TURN_SECONDS / Math.max(errorPause, 1));
            if (retries <= spent) {
                findings.warn(
                        Check.SQSD,
                        "MaxRetries",
                        "MaxRetries is " + retries + ", and one drain can cost a waiting message " + spent + " retries",
                        "raise MaxRetries to " + (spent + 1) + " or more" + WHERE);
            }
        } else if (!has(spec, NginxStep.class)) {
            findings.warn(
                    Check.SQSD,
                    "steps",
                    "no step stops sqsd, so it starts jobs until the instance is gone",
                    "add the beanstalkWorker step");
        } else if (retries * errorPause <= timeout.toSeconds()) {
            findings.warn(
                    Check.SQSD,
                    "steps",
                    "once nginx has quit, sqsd can spend a waiting message's " + retries + " retries in "
                            + format(retries * errorPause) + " and dead-letter it, while a drain may last "
                            + Durations.format(timeout),
                    "use the beanstalkWorker step in place of nginx, or raise ErrorVisibilityTimeout and MaxRetries"
                            + WHERE);
        }
        if (longestJob > timeout.toSeconds()) {
            findings.warn(
                    Check.SQSD,
                    "InactivityTimeout",
                    "InactivityTimeout lets a job run for " + format(longestJob) + ", but the drain waits only "
                            + Durations.format(timeout),
                    "set timeout: " + format(longestJob) + ", or lower InactivityTimeout" + WHERE);
        }
        if (visibility < longestJob) {
            findings.warn(
                    Check.SQSD,
                    "VisibilityTimeout",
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
