package dev.gracefuldrain.rehearsal.aws.ssm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** One command on one instance. */
public final class Invocation {
    private final Account account;
    private final Order order;
    private final Instance instance;
    private final List<Progress> history = new ArrayList<>(List.of(Progress.pending()));
    private final Map<String, List<String>> parameters;

    Invocation(Account account, Order order, Instance instance) {
        this.account = account;
        this.order = order;
        this.instance = instance;
        parameters = new LinkedHashMap<>(order.given());
    }

    public String commandId() {
        return order.id();
    }

    public String documentName() {
        return order.document().name();
    }

    public Instance instance() {
        return instance;
    }

    /** As they were sent. */
    public Map<String, List<String>> parameters() {
        synchronized (account) {
            return new LinkedHashMap<>(parameters);
        }
    }

    public Progress progress() {
        synchronized (account) {
            return history.get(history.size() - 1);
        }
    }

    /** Moves its times into the past, with the named parameters, which hold epoch seconds. */
    public void age(Duration by, String... timeParameters) {
        synchronized (account) {
            history.replaceAll(progress -> progress.aged(by));
            for (String name : timeParameters) {
                parameters.computeIfPresent(
                        name,
                        (key, values) -> values.stream()
                                .map(value -> value.equals("0")
                                        ? value
                                        : String.valueOf(Long.parseLong(value) - by.toSeconds()))
                                .toList());
            }
            expire();
        }
    }

    Order order() {
        return order;
    }

    Instant requested() {
        return history.get(0).at();
    }

    /** The time at which SSM gives up on a command that never started, or never reported. */
    Instant expires() {
        return requested().plus(order.deliveryTimeout()).plus(order.stepTimeout());
    }

    boolean mayStart() {
        return progress().status().equals("Pending")
                && Instant.now().isBefore(requested().plus(order.deliveryTimeout()));
    }

    /** What a read shows: nothing at first, if reads are stale. */
    Optional<Progress> visible(Duration lag) {
        if (lag.isZero()) {
            return Optional.of(progress());
        }
        Instant limit = Instant.now().minus(lag);
        return Lists.reverse(history).stream()
                .filter(each -> each.at().isBefore(limit))
                .findFirst();
    }

    void expire() {
        if (!progress().isFinal() && Instant.now().isAfter(expires())) {
            advance(now -> now.becoming("TimedOut", "DeliveryTimedOut"));
        }
    }

    void advance(UnaryOperator<Progress> change) {
        synchronized (account) {
            if (progress().isFinal()) {
                return;
            }
            Progress next = change.apply(progress());
            history.add(next);
            if (next.isFinal()) {
                account.notice(
                        Notice.Kind.COMMAND_ENDED,
                        instance.id(),
                        "command ended: " + next.details() + (next.code() < 0 ? "" : " (exit " + next.code() + ")"));
            }
            announce(next.status());
        }
    }

    private void announce(String status) {
        ObjectNode common = Json.object()
                .put("command-id", order.id())
                .put("document-name", documentName())
                .put(
                        "requested-date-time",
                        requested().truncatedTo(ChronoUnit.MILLIS).toString())
                .put("status", status);
        ObjectNode command = common.deepCopy()
                .put("expire-after", expires().truncatedTo(ChronoUnit.MILLIS).toString());
        JsonNode sent = Json.of(parameters);
        command.set("parameters", account.has(Quirk.EVENT_PARAMETERS_AS_TEXT) ? Json.of(sent.toString()) : sent);
        List<String> resources = List.of(instance.arn());
        account.publish(
                "aws.ssm",
                "EC2 Command Invocation Status-change Notification",
                resources,
                common.put("instance-id", instance.id()));
        account.publish("aws.ssm", "EC2 Command Status-change Notification", resources, command);
    }
}
