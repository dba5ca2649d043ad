package dev.gracefuldrain.operations;

import com.google.common.base.Strings;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** What a group can run that is not ours to drain. */
public enum UnsuitedPlatform {
    WINDOWS("runs Windows, and the drain script needs Linux"),
    OPERATED("is operated by another AWS service, which alone may change it"),
    ECS("belongs to ECS, which drains its own tasks"),
    KUBERNETES("belongs to EKS or another Kubernetes, which drains its own pods");

    /** AWS Batch runs its jobs through ECS. */
    private static final Pattern ECS_TAG = Pattern.compile("AmazonECSManaged|AmazonECSCreated|AWSBatchServiceTag");

    private static final Pattern ECS_BRANCH = Pattern.compile("running ECS|Multi-container Docker");
    private static final Pattern KUBERNETES_TAG =
            Pattern.compile("(aws:)?eks:.+|kubernetes\\.io/cluster/.+|k8s\\.io/.+|KubernetesCluster");

    private final String reason;

    UnsuitedPlatform(String reason) {
        this.reason = reason;
    }

    /** Returns the rest of a sentence that starts with the group's name. */
    public String reason() {
        return reason;
    }

    /** Whether no drain can run there, whatever its steps are. */
    public boolean cannotBeDrained() {
        return this == WINDOWS || this == OPERATED;
    }

    /** Judges by whatever is known of the group: its tags, its Beanstalk environment and its instances. */
    public static Optional<UnsuitedPlatform> of(
            AutoScalingGroup group, Optional<Beanstalk.Description> environment, List<Machine> machines) {
        String branch = environment.map(Beanstalk.Description::platform).orElse("");
        List<String> tags = Stream.concat(
                        Stream.of(Fleet.tags(group)), machines.stream().map(Machine::tags))
                .flatMap(own -> own.keySet().stream())
                .toList();
        if (branch.contains("Windows") || machines.stream().anyMatch(Machine::windows)) {
            return Optional.of(WINDOWS);
        }
        if (group.operator() != null && !Strings.isNullOrEmpty(group.operator().principal())) {
            return Optional.of(OPERATED);
        }
        if (ECS_BRANCH.matcher(branch).find() || tags.stream().anyMatch(ECS_TAG.asMatchPredicate())) {
            return Optional.of(ECS);
        }
        return tags.stream().anyMatch(KUBERNETES_TAG.asMatchPredicate()) ? Optional.of(KUBERNETES) : Optional.empty();
    }
}
