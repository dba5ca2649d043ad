package dev.gracefuldrain.rehearsal.aws.autoscaling;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.ec2.Ec2;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The account's groups. */
public final class AutoScaling {
    private final Account account;
    private final Ec2 ec2;
    private final Map<String, Group> groups = new TreeMap<>();

    public AutoScaling(Account account, Ec2 ec2, Api api) {
        this.account = account;
        this.ec2 = ec2;
        new LifecycleApi(account, this).addTo(api);
        new DescribeApi(account, this).addTo(api);
        account.watch(this::expireActions);
    }

    public Group createGroup(String name) {
        return createGroup(name, Map.of());
    }

    public Group createGroup(String name, Map<String, String> tags) {
        synchronized (account) {
            if (name.isEmpty() || name.codePointCount(0, name.length()) > 255) {
                throw new AwsError("ValidationError", "A group's name must have 1 to 255 characters");
            }
            if (groups.containsKey(name)) {
                throw new AwsError("AlreadyExists", "AutoScalingGroup by this name already exists - " + name);
            }
            Group group = new Group(account, ec2, name, tags);
            groups.put(name, group);
            return group;
        }
    }

    /** By force: no hook runs, and open actions are dropped. */
    public void deleteGroup(String name) {
        synchronized (account) {
            group(name).forceDelete();
            groups.remove(name);
        }
    }

    /** Throws what the API would if there is none. */
    public Group group(String name) {
        return find(name).orElseThrow(() -> new AwsError("ValidationError", "Group " + name + " not found"));
    }

    public Optional<Group> find(String name) {
        synchronized (account) {
            return Optional.ofNullable(groups.get(name));
        }
    }

    /** In the order of their names. */
    public List<Group> groups() {
        synchronized (account) {
            return List.copyOf(groups.values());
        }
    }

    private void expireActions() {
        synchronized (account) {
            groups.values().forEach(group -> group.activities().forEach(Termination::expire));
        }
    }
}
