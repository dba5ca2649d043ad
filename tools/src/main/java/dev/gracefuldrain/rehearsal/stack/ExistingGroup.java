package dev.gracefuldrain.rehearsal.stack;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** An Auto Scaling group that the made-up account holds before the stack is deployed. */
public record ExistingGroup(String name, Map<String, String> tags) {
    public ExistingGroup {
        tags = Map.copyOf(tags);
    }

    /** A Beanstalk environment's permanent group. Each generation has another name, as after a rebuild. */
    public static ExistingGroup beanstalk(String environment, int generation) {
        return ofEnvironment(environment, "stack", generation);
    }

    /** The group that Beanstalk adds during an immutable deploy. */
    public static ExistingGroup beanstalkTemporary(String environment) {
        return ofEnvironment(environment, "immutable-stack", 0);
    }

    /** This group with more tags. */
    public ExistingGroup tagged(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(tags);
        all.putAll(more);
        return new ExistingGroup(name, all);
    }

    private static ExistingGroup ofEnvironment(String environment, String stack, int generation) {
        String id = "e-" + hex(environment, 10);
        return new ExistingGroup(
                "awseb-" + id + "-" + stack + "-AWSEBAutoScalingGroup-" + hex(environment + stack + generation, 12),
                Map.of(
                        "elasticbeanstalk:environment-name", environment,
                        "elasticbeanstalk:environment-id", id,
                        "Name", environment));
    }

    private static String hex(String seed, int length) {
        return UUID.nameUUIDFromBytes(seed.getBytes(StandardCharsets.UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, length);
    }
}
