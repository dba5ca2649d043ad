package dev.gracefuldrain.rehearsal.aws.messaging;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Decision;
import dev.gracefuldrain.rehearsal.aws.iam.Kms;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.monitoring.CloudWatch;
import dev.gracefuldrain.rehearsal.aws.monitoring.Metric;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The account's queues. Only other services send to them. */
public final class Sqs {
    public record Message(String queueArn, String body, Map<String, String> attributes) {}

    private final Account account;
    private final Kms kms;
    private final CloudWatch cloudWatch;
    private final Set<String> queues = ConcurrentHashMap.newKeySet();
    private final Map<String, Policy> policies = new ConcurrentHashMap<>();
    private final List<Message> messages = new CopyOnWriteArrayList<>();

    public Sqs(Account account, Kms kms, CloudWatch cloudWatch) {
        this.account = account;
        this.kms = kms;
        this.cloudWatch = cloudWatch;
    }

    /** The queues' ARNs. Live: a change to the set changes the account. */
    public Set<String> queues() {
        return queues;
    }

    /** By queue ARN. Live. */
    public Map<String, Policy> policies() {
        return policies;
    }

    public List<Message> messages() {
        return List.copyOf(messages);
    }

    /** Sends for a service, which the queue's own policy must allow. */
    public void sendAsService(String service, String sourceArn, Message message) {
        Access access = Access.to("sqs:SendMessage", message.queueArn())
                .by(service)
                .with("aws:SecureTransport", "true")
                .with("aws:SourceArn", sourceArn)
                .with("aws:SourceAccount", account.id());
        send(decideByQueuePolicy(access).allowed(), "its policy does not allow " + service, message);
    }

    /** Sends for a role. In one account either side may allow it, and either may deny it. */
    public void sendAs(Role role, Message message) {
        Access access =
                Access.to("sqs:SendMessage", message.queueArn()).by(role.arn()).with("aws:SecureTransport", "true");
        List<Decision> decisions = List.of(role.decide(access), decideByQueuePolicy(access));
        Optional<String> lacking = Collections.max(decisions).allowed()
                ? kms.missingPermission(role, "sqs", message.queueArn())
                : Optional.of(access.action());
        send(lacking.isEmpty(), "the role " + role.name() + " lacks " + lacking.orElse(""), message);
    }

    private Decision decideByQueuePolicy(Access access) {
        Policy policy = policies.get(access.resource());
        return policy == null ? Decision.IMPLICIT_DENY : policy.decide(access);
    }

    private void send(boolean allowed, String whyNot, Message message) {
        String name = message.queueArn().substring(message.queueArn().lastIndexOf(':') + 1);
        boolean exists = queues.contains(message.queueArn());
        if (!exists || !allowed) {
            account.notice(
                    Notice.Kind.PROBLEM,
                    name,
                    "a dead letter for the queue " + name + " was lost: " + (exists ? whyNot : "it does not exist"));
            return;
        }
        Map<String, String> dimensions = Map.of("QueueName", name);
        cloudWatch.put(new Metric("AWS/SQS", "ApproximateNumberOfMessagesVisible", dimensions), 1);
        messages.add(message);
    }
}
