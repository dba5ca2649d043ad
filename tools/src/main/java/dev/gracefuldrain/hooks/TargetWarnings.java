package dev.gracefuldrain.hooks;

import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.GroupRef;
import java.io.IOException;
import java.util.Optional;

/** Says where Beanstalk's hooks will not do what a team expects, as far as the stack file and the bundle show. */
public final class TargetWarnings {
    private TargetWarnings() {}

    public static Optional<String> of(Environment environment, Bundle bundle, Deployer deployer) throws IOException {
        if (deployer != Deployer.BEANSTALK) {
            return Optional.empty();
        }
        Optional<String> name = environment.existing().flatMap(GroupRef::beanstalkEnvironment);
        if (name.isEmpty()) {
            return Optional.of(environment.key() + " is no Beanstalk environment, and only Beanstalk runs the hooks in"
                    + " .platform: if CodeDeploy deploys it, pass --for codedeploy");
        }
        return signOfAWorkerTier(environment, name.get(), bundle)
                .map(sign -> environment.key() + " " + sign + ". On a worker tier Beanstalk stops sqsd before any hook,"
                        + " so a job that finishes during a deploy will run again: if it must run only once, deploy"
                        + " with Immutable");
    }

    private static Optional<String> signOfAWorkerTier(Environment environment, String name, Bundle bundle)
            throws IOException {
        if (environment.spec().steps().stream().anyMatch(BeanstalkWorkerStep.class::isInstance)) {
            return Optional.of("is a worker tier, by its steps");
        }
        if (bundle.read("cron.yaml").isPresent()) {
            return Optional.of("may be a worker tier, since the bundle has a cron.yaml");
        }
        for (String path : bundle.list(".ebextensions")) {
            if (bundle.read(path).orElse(Bundle.Entry.NO_FILE).text().contains("aws:elasticbeanstalk:sqsd")) {
                return Optional.of("may be a worker tier, since " + path + " has settings for sqsd");
            }
        }
        return name.matches("(?i).*worker.*") ? Optional.of("may be a worker tier, by its name") : Optional.empty();
    }
}
