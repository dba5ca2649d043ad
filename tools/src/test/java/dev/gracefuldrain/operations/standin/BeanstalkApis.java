package dev.gracefuldrain.operations.standin;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.spec.GroupRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Beanstalk's reads. There is an environment for each name that a group is tagged with. */
public final class BeanstalkApis {
    private static final Service BEANSTALK = new Service("elasticbeanstalk", Protocol.QUERY, "2010-12-01");
    private static final int PAGE = 400;

    /** The sqsd options that each worker has set. Any other environment is a web server. */
    public final Map<String, Map<String, String>> workers = new ConcurrentHashMap<>();

    /** By environment. One that is not listed has the policy Immutable. */
    public final Map<String, String> deploymentPolicies = new ConcurrentHashMap<>();

    /** By environment. One that is not listed runs plain Amazon Linux. */
    public final Map<String, String> platforms = new ConcurrentHashMap<>();

    public BeanstalkApis(LocalAws aws) {
        aws.api()
                .add(
                        BEANSTALK,
                        "DescribeEnvironments",
                        request -> request.page(
                                "Environments",
                                aws.autoScaling().groups().stream()
                                        .map(group -> group.tags().get(GroupRef.BEANSTALK_TAG))
                                        .filter(Objects::nonNull)
                                        .distinct()
                                        .toList(),
                                PAGE,
                                this::describe));
        aws.api().add(BEANSTALK, "DescribeConfigurationSettings", request -> {
            request.text("ApplicationName", "the shop & more");
            List<Fields> options = new ArrayList<>(
                    List.of(option("aws:elb:policies", "InactivityTimeout").and("Value", 99999)));
            String environment = request.text("EnvironmentName");
            options.add(option("aws:elasticbeanstalk:command", "DeploymentPolicy")
                    .and("Value", deploymentPolicies.getOrDefault(environment, "Immutable")));
            Map<String, String> set = workers.getOrDefault(environment, Map.of());
            for (String name :
                    List.of("MaxRetries", "ErrorVisibilityTimeout", "InactivityTimeout", "VisibilityTimeout")) {
                options.add(option("aws:elasticbeanstalk:sqsd", name).and("Value", Optional.ofNullable(set.get(name))));
            }
            return Fields.of(
                    "ConfigurationSettings",
                    List.of(Fields.of("DeploymentStatus", "deployed").and("OptionSettings", options)));
        });
    }

    private Fields describe(String name) {
        return Fields.of("EnvironmentName", name)
                .and("ApplicationName", "the shop & more")
                .and("Status", "Ready")
                .and("SolutionStackName", platforms.getOrDefault(name, "64bit Amazon Linux 2023"))
                .and("Tier", Fields.of("Name", workers.containsKey(name) ? "Worker" : "WebServer"));
    }

    private static Fields option(String namespace, String name) {
        return Fields.of("Namespace", namespace).and("OptionName", name);
    }
}
