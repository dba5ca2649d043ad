package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.operations.standin.BeanstalkApis.Event;
import dev.gracefuldrain.operations.standin.HistoryApis;
import dev.gracefuldrain.operations.standin.HistoryApis.Activity;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.assertj.core.data.Offset;

/** Six weeks of seeded history for an account. It is played forwards, and the right answers are counted on the way. */
public final class MadeUpPast {
    /** AWS's own prose for each cause. A policy's name must not be taken for one. */
    private static final ImmutableMap<String, String> CAUSES = ImmutableMap.<String, String>builder()
            .put(
                    "scale-in",
                    "a monitor alarm low in state ALARM triggered policy spot-health-check changing the desired capacity from 3 to 2.")
            .put(
                    "schedule",
                    "a scheduled action update of AutoScalingGroup constraints to min: 1, max: 9, desired: 2 changing the desired capacity.")
            .put(
                    "spot",
                    "an instance was taken out of service in response to an EC2 Spot Instance interruption notice.")
            .put(
                    "already-gone",
                    "an instance was taken out of service in response to an EC2 health check indicating it has been terminated or stopped.")
            .put(
                    "health-check",
                    "an instance was taken out of service in response to an ELB system health check failure.")
            .put("refresh", "an instance was taken out of service in response to an instance refresh.")
            .put("request", "the instance was taken out of service in response to a user request.")
            .put(
                    "other",
                    "instances were launched to balance instances in zones, resulting in more than desired number of instances.")
            .buildOrThrow();

    private static final List<String> TEAMS = List.of("billing", "search", "mail", "media", "shop", "reports", "feeds");

    /** What the report must say of one environment. */
    public static final class Answer {
        final Map<String, Long> terminations = new TreeMap<>();
        long deploys;
        long stops;
        double work;
    }

    final Map<String, Answer> answers = new TreeMap<>();
    final HistoryApis history;
    private final UnreadAccount account;
    private final Random random = new Random(20);
    private final Instant now = Instant.now();
    private int instances;

    /** Of each four, one is a worker tier, two are web servers and one is a plain group. */
    public MadeUpPast(UnreadAccount account, int size) {
        this.account = account;
        history = new HistoryApis(account.aws);
        for (int number = 0; number < size; number++) {
            String kind = List.of("worker", "web", "group", "api").get(number % 4);
            play(
                    TEAMS.get(number % TEAMS.size()) + "-" + kind + "-" + number,
                    kind,
                    number % 25 == 0 ? 300 : 5 + random.nextInt(40));
        }
    }

    /** Asserts that a report has the right figures for every environment. */
    public void check(JsonNode report) {
        assertThat(report.path("environments")
                        .valueStream()
                        .map(row -> row.path("name").asText()))
                .containsExactlyInAnyOrderElementsOf(answers.keySet());
        for (JsonNode row : report.path("environments")) {
            String name = row.path("name").asText();
            Answer answer = answers.get(name);
            Map<String, Long> terminations = new TreeMap<>();
            row.path("terminations")
                    .properties()
                    .forEach(cause ->
                            terminations.put(cause.getKey(), cause.getValue().asLong()));
            assertThat(terminations).as(name).isEqualTo(answer.terminations);
            assertThat(row.path("deploysInPlace").asText())
                    .as(name)
                    .isEqualTo(name.contains("group") ? "null" : "" + answer.deploys);
            assertThat(row.at("/exposure/terminations").asLong()
                            + row.at("/exposure/restarts").asLong())
                    .as(name)
                    .isEqualTo(answer.stops);
            assertThat(row.at("/exposure/work").asDouble()).as(name).isCloseTo(answer.work, Offset.offset(0.06));
        }
        assertThat(report.path("environments")
                        .valueStream()
                        .map(row -> -row.at("/exposure/work").asDouble())
                        .toList())
                .isSorted();
    }

    /** The history begins a week too early. A busy Beanstalk environment is rebuilt half-way, and has pages of events. */
    private void play(String name, String kind, int turns) {
        boolean beanstalk = !kind.equals("group");
        ExistingGroup existing = beanstalk ? ExistingGroup.beanstalk(name, 1) : new ExistingGroup(name, Map.of());
        String group =
                beanstalk && turns > 100 ? ExistingGroup.beanstalk(name, 0).name() : existing.name();
        Answer answer = answers.computeIfAbsent(name, key -> new Answer());
        Deque<Event> events = new ArrayDeque<>();
        Map<Instant, Double> inFlight = new HashMap<>();
        int size = 3;
        for (int turn = 0; turn < turns; turn++) {
            // The minutes keep each time clear of the window's edge.
            Instant time = now.minus(Duration.ofHours(49 * 24 * (long) (turns - turn) / turns))
                    .minus(Duration.ofMinutes(30));
            boolean counts = time.isAfter(now.minus(Duration.ofDays(42)));
            double messages =
                    inFlight.computeIfAbsent(time.truncatedTo(ChronoUnit.HOURS), hour -> (double) random.nextInt(40));
            double perInstance = kind.equals("worker") ? messages / size : 1;
            if (turn == turns / 2 && !group.equals(existing.name())) {
                events.push(new Event(time, "Deleted Auto Scaling group named: " + group));
                group = existing.name();
            }
            int choice = random.nextInt(10);
            if (choice < 2 && beanstalk) {
                events.push(new Event(time, "Deploying new version to instance(s)."));
                answer.deploys += counts ? 1 : 0;
                answer.stops += counts ? size : 0;
                answer.work += counts ? size * perInstance : 0;
            } else if (choice < 3) {
                events.push(
                        new Event(
                                time,
                                "Immutable deployment policy enabled. Launching one instance with the new settings to verify health."));
                add(group, time, "Terminating EC2 instance: ", "request", "Failed");
                add(group, time, "Terminating EC2 instance from warm pool: ", "request", "Successful");
            } else if (choice < 5 || size < 3) {
                add(group, time, "Launching a new EC2 instance: ", "health-check", "Successful");
                size++;
            } else {
                String cause = random.nextBoolean()
                        ? "scale-in"
                        : CAUSES.keySet().asList().get(random.nextInt(CAUSES.size()));
                add(group, time, "Terminating EC2 instance: ", cause, "Successful");
                size--;
                if (counts) {
                    answer.terminations.merge(cause, 1L, Long::sum);
                    answer.stops += cause.equals("already-gone") ? 0 : 1;
                    answer.work += cause.equals("already-gone") ? 0 : perInstance;
                }
            }
            Collections.nCopies(5, new Event(time, "Environment health has transitioned from Ok to Info."))
                    .forEach(events::push);
        }
        account.add(existing, Collections.nCopies(size, "app").toArray(String[]::new));
        account.beanstalk.events.put(name, List.copyOf(events));
        if (kind.equals("worker")) {
            account.beanstalk.workers.put(name, Map.of());
            history.inFlight.put(name + "-queue", inFlight);
        }
    }

    private void add(String group, Instant time, String description, String cause, String status) {
        instances++;
        history.activities
                .computeIfAbsent(group, key -> new ArrayList<>())
                .add(
                        0,
                        new Activity(
                                time,
                                description + "i-%017x".formatted(instances),
                                "At " + time + " " + CAUSES.get(cause),
                                status));
    }

    /** Throttles each action's first call, and then one in seven. */
    public Faults.Injected throttle() {
        return Throttling.oneCallIn(7, account.aws);
    }
}
