package dev.gracefuldrain.rehearsal.aws.monitoring;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Kms;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The account's log groups. Embedded metrics in what is written become metrics. */
public final class Logs {
    public record Event(Instant at, String group, String stream, String message) {}

    private final Account account;
    private final Kms kms;
    private final CloudWatch cloudWatch;
    private final Set<String> groups = ConcurrentHashMap.newKeySet();
    private final List<Event> events = new ArrayList<>();
    private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();

    public Logs(Account account, Kms kms, CloudWatch cloudWatch) {
        this.account = account;
        this.kms = kms;
        this.cloudWatch = cloudWatch;
    }

    /** The groups' names. Live: a change to the set changes the account. */
    public Set<String> groups() {
        return groups;
    }

    public synchronized List<Event> events(String group) {
        return events.stream().filter(event -> event.group().equals(group)).toList();
    }

    public void onEvent(Consumer<Event> listener) {
        listeners.add(listener);
    }

    /** Makes the group if it is missing and the role may. Returns the first action that the role lacks to write. */
    public Optional<String> open(Role role, String group, String stream) {
        if (!groups.contains(group)) {
            if (!mayCreate(role, group)) {
                return Optional.of("logs:CreateLogGroup");
            }
            groups.add(group);
        }
        String arn = account.arn("logs", "log-group:" + group + ":log-stream:" + stream);
        return Stream.of("logs:CreateLogStream", "logs:PutLogEvents")
                .filter(action -> !role.allows(Access.to(action, arn)))
                .findFirst()
                .or(() -> kms.missingPermission(role, "logs", group));
    }

    public boolean mayCreate(Role role, String group) {
        return role.allows(
                Access.to("logs:CreateLogGroup", account.arn("logs", "log-group:" + group + ":log-stream:")));
    }

    public void put(Event event) {
        try {
            cloudWatch.put(EmbeddedMetrics.parse(event.message()));
        } catch (IllegalArgumentException e) {
            account.notice(Notice.Kind.PROBLEM, event.group(), e.getMessage() + ": " + event.message());
        }
        synchronized (this) {
            events.add(event);
        }
        listeners.forEach(listener -> listener.accept(event));
    }
}
