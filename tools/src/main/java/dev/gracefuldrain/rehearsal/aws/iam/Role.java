package dev.gracefuldrain.rehearsal.aws.iam;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A role, with IAM's default quotas. Changes to it reach its sessions at once. */
public final class Role {
    private static final int INLINE_SIZE = 10_240;
    private static final int MANAGED_SIZE = 6_144;
    private static final int MANAGED_COUNT = 10;

    private final String name;
    private final String arn;
    private final Map<String, Policy> inline = new LinkedHashMap<>();
    private final Map<String, Policy> attached = new LinkedHashMap<>();
    private Optional<Policy> trust = Optional.empty();
    private Optional<Policy> boundary = Optional.empty();

    Role(String name, String arn) {
        this.name = name;
        this.arn = arn;
    }

    public String name() {
        return name;
    }

    public String arn() {
        return arn;
    }

    public synchronized void putPolicy(String policyName, Policy policy) {
        int others = inline.entrySet().stream()
                .filter(entry -> !entry.getKey().equals(policyName))
                .mapToInt(entry -> entry.getValue().size())
                .sum();
        if (others + policy.size() > INLINE_SIZE) {
            throw new IllegalArgumentException(
                    "Maximum policy size of " + INLINE_SIZE + " bytes exceeded for role " + name);
        }
        inline.put(policyName, policy);
    }

    public synchronized void attach(String policyArn, Policy policy) {
        if (policy.size() > MANAGED_SIZE) {
            throw new IllegalArgumentException("Cannot exceed quota for PolicySize: " + MANAGED_SIZE);
        }
        if (attached.size() == MANAGED_COUNT && !attached.containsKey(policyArn)) {
            throw new IllegalArgumentException("Cannot exceed quota for PoliciesPerRole: " + MANAGED_COUNT);
        }
        attached.put(policyArn, policy);
    }

    /** Takes away an inline policy by its name, or a managed one by its ARN. */
    public synchronized void removePolicy(String nameOrArn) {
        inline.remove(nameOrArn);
        attached.remove(nameOrArn);
    }

    /** By name. */
    public synchronized Map<String, Policy> inlinePolicies() {
        return new LinkedHashMap<>(inline);
    }

    public synchronized void trust(Policy policy) {
        trust = Optional.of(policy);
    }

    public synchronized void limitTo(Policy permissionsBoundary) {
        boundary = Optional.of(permissionsBoundary);
    }

    /** Whether a service or another role may assume this one. */
    public synchronized boolean trusts(Access assumption) {
        return trust.filter(policy -> policy.allows(assumption)).isPresent();
    }

    public synchronized Decision decide(Access access) {
        Decision own = Decision.strongest(Stream.concat(inline.values().stream(), attached.values().stream())
                .map(policy -> policy.decide(access)));
        Decision limit = boundary.map(policy -> policy.decide(access)).orElse(Decision.ALLOW);
        return own == Decision.EXPLICIT_DENY || limit.allowed() ? own : limit;
    }

    public boolean allows(Access access) {
        return decide(access).allowed();
    }
}
