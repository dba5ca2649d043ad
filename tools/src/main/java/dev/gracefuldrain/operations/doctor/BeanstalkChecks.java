package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.AutoStep;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.DockerStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.ProcessStep;
import dev.gracefuldrain.spec.SidekiqStep;
import dev.gracefuldrain.spec.SystemdStep;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** A Beanstalk environment's tier and options, against what its entry drains. */
record BeanstalkChecks(Beanstalk beanstalk, Supplier<Reading<Map<String, Beanstalk.Description>>> environments) {
    private static final String DEFAULT_POLICY = "AllAtOnce";
    private static final Set<String> REPLACING_POLICIES = Set.of("Immutable", "TrafficSplitting");

    /** A rolling deploy takes a web server out of its load balancer first, which does nothing for what these drain. */
    private static final Set<Class<? extends DrainStep>> WORKER_STEPS =
            Set.of(SidekiqStep.class, ProcessStep.class, SystemdStep.class);

    /** The config does not say whether these find a worker. */
    private static final Set<Class<? extends DrainStep>> OPEN_STEPS = Set.of(AutoStep.class, DockerStep.class);

    void check(Entry entry, DrainSpec spec, Findings findings) {
        // An entry may name a Beanstalk environment's group directly.
        entry.groups().stream()
                .flatMap(group -> Fleet.beanstalkEnvironment(group).stream())
                .findFirst()
                .ifPresent(name -> findings.read(Check.SQSD, environments.get()).ifPresent(all -> {
                    Beanstalk.Description environment = all.get(name);
                    if (environment == null) {
                        findings.unknown(
                                Check.SQSD,
                                "Beanstalk does not list environment " + name,
                                "allow elasticbeanstalk:DescribeEnvironments on it to the identity that runs this command");
                    } else if (environment.worker()) {
                        worker(spec, environment, findings);
                    } else {
                        webServer(spec.steps(), environment, findings);
                    }
                }));
    }

    private void worker(DrainSpec spec, Beanstalk.Description environment, Findings findings) {
        findings.read(Check.SQSD, beanstalk.options(environment)).ifPresent(options -> {
            SqsdCheck.check(spec, options.sqsd(), findings);
            deploymentPolicy(options, Severity.WARN, findings);
        });
    }

    private void webServer(List<DrainStep> steps, Beanstalk.Description environment, Findings findings) {
        if (steps.stream().anyMatch(step -> step instanceof BeanstalkWorkerStep && !step.optional())) {
            findings.fail(
                    Check.SQSD,
                    environment.name() + " is a web server, so beanstalkWorker finds no sqsd",
                    "use the nginx step");
        }
        boolean runsWorkers = steps.stream().map(DrainStep::getClass).anyMatch(WORKER_STEPS::contains);
        if (runsWorkers || steps.stream().map(DrainStep::getClass).anyMatch(OPEN_STEPS::contains)) {
            findings.read(Check.DEPLOY_POLICY, beanstalk.options(environment))
                    .ifPresent(options ->
                            deploymentPolicy(options, runsWorkers ? Severity.WARN : Severity.NOTE, findings));
        }
    }

    private static void deploymentPolicy(Beanstalk.Options options, Severity severity, Findings findings) {
        String policy = options.deploymentPolicy().orElse(DEFAULT_POLICY);
        if (!REPLACING_POLICIES.contains(policy)) {
            findings.add(
                    severity,
                    Check.DEPLOY_POLICY,
                    "the deployment policy is " + policy
                            + ", so each deploy restarts any worker in place, where no lifecycle hook can hold it back",
                    "ship the hooks that deploy-hooks writes, or set DeploymentPolicy to Immutable under"
                            + " aws:elasticbeanstalk:command: see docs/deploys.md");
        }
    }
}
