package dev.gracefuldrain.rehearsal.aws.ssm;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The SSM agent of one instance. Without a machine to run on, it leaves its commands Pending. */
public final class Agent {
    /** SSM calls a connection lost only once several pings are missing. */
    private static final Duration SILENCE = Duration.ofMinutes(15);

    /** The longest that an agent sleeps after SSM has denied it. */
    private static final Duration BACK_OFF = Duration.ofHours(1);

    private static final int MOST_AT_ONCE = 5;
    private static final List<String> NEEDED_ACTIONS = List.of(
            "ssm:UpdateInstanceInformation",
            "ssmmessages:CreateControlChannel",
            "ssmmessages:OpenControlChannel",
            "ec2messages:GetMessages",
            "ec2messages:AcknowledgeMessage",
            "ec2messages:SendReply");

    public enum State {
        ONLINE,
        /** SendCommand is accepted, and the command stays Pending. */
        CONNECTION_LOST,
        /** SendCommand is refused. */
        UNREGISTERED
    }

    private final Account account;
    private final Logs logs;
    private final URI endpoint;
    private final Instance instance;
    private final List<Invocation> invocations = new ArrayList<>();
    private final List<Execution> running = new ArrayList<>();
    private Duration readLag = Duration.ZERO;
    private State state = State.ONLINE;
    private Optional<Instant> silentSince = Optional.empty();
    private Instant asleepUntil = Instant.EPOCH;
    private boolean reachesLogs = true;
    private Optional<LocalInstance> machine = Optional.empty();

    Agent(Account account, Logs logs, URI endpoint, Instance instance) {
        this.account = account;
        this.logs = logs;
        this.endpoint = endpoint;
        this.instance = instance;
        instance.onPowerOff(this::losePower);
    }

    /** The host's ports that a machine must reach. */
    public int[] ports() {
        return new int[] {endpoint.getPort(), instance.metadata().endpoint().getPort()};
    }

    /** Runs commands on this machine, and kills it when the instance loses power. */
    public void runOn(LocalInstance host) {
        synchronized (account) {
            machine = Optional.of(host);
            deliver();
        }
    }

    /** An agent whose role lacks what it needs does not register, and is slow to try again once it has it. */
    public State state() {
        synchronized (account) {
            if (missingPermission().isPresent()) {
                asleepUntil = Instant.now().plus(BACK_OFF);
            }
            return Instant.now().isBefore(asleepUntil) ? State.UNREGISTERED : state;
        }
    }

    /** Makes an agent that was denied try again at once. */
    public void restart() {
        synchronized (account) {
            asleepUntil = Instant.EPOCH;
            deliver();
        }
    }

    /** As in a private subnet that has no route to CloudWatch Logs. */
    public void dropPacketsToLogs() {
        synchronized (account) {
            reachesLogs = false;
        }
    }

    public void setState(State other) {
        synchronized (account) {
            state = other;
            silentSince = other == State.ONLINE
                    ? Optional.empty()
                    : Optional.of(Instant.now().minus(SILENCE));
            deliver();
        }
    }

    /** Makes Run Command's reads show this instance's commands as they were so long ago. */
    public void setReadLag(Duration lag) {
        synchronized (account) {
            readLag = lag;
        }
    }

    /** Moves its last ping and its commands into the past. The named parameters hold epoch seconds. */
    public void age(Duration by, String... timeParameters) {
        synchronized (account) {
            silentSince = silentSince.map(time -> time.minus(by));
            invocations.forEach(invocation -> invocation.age(by, timeParameters));
        }
    }

    Instant lastPing() {
        return silentSince.orElseGet(Instant::now);
    }

    /** What a read shows of one of its commands. */
    Optional<Progress> visible(Invocation invocation) {
        Duration lag = readLag.isZero() && account.has(Quirk.STALE_COMMAND_READS) ? Duration.ofSeconds(2) : readLag;
        boolean misleading = state == State.CONNECTION_LOST && account.has(Quirk.UNDELIVERED_SHOWS_IN_PROGRESS);
        return invocation
                .visible(lag)
                .map(progress -> misleading && progress.status().equals("Pending")
                        ? progress.becoming("InProgress", "InProgress")
                        : progress);
    }

    /** The first action that the agent needs and the instance's role lacks. */
    public Optional<String> missingPermission() {
        return NEEDED_ACTIONS.stream()
                .filter(action ->
                        !instance.role().allows(Access.to(action, action.startsWith("ssm:") ? instance.arn() : "*")))
                .findFirst();
    }

    /** Oldest first. */
    public List<Invocation> invocations() {
        synchronized (account) {
            return List.copyOf(invocations);
        }
    }

    /** SIGKILL to each running command's process group, as when the machine runs out of memory. */
    public void killCommands() {
        synchronized (account) {
            running.forEach(Execution::kill);
        }
    }

    void accept(Invocation invocation) {
        invocations.add(invocation);
        deliver();
    }

    void cancel(Invocation invocation) {
        boolean started = invocation.progress().started().isPresent();
        String status = started ? "Cancelling" : "Cancelled";
        invocation.advance(now -> now.becoming(status, status));
        if (state == State.ONLINE) {
            running.stream()
                    .filter(each -> each.invocation().equals(invocation))
                    .forEach(Execution::kill);
        }
    }

    void deliver() {
        for (Invocation invocation : invocations) {
            if (invocation.mayStart()
                    && running.size() < MOST_AT_ONCE
                    && instance.state() == Instance.State.RUNNING
                    && machine.isPresent()
                    && state() == State.ONLINE) {
                start(invocation, machine.get());
            }
        }
    }

    private void start(Invocation invocation, LocalInstance host) {
        Execution execution = new Execution(account, logs, invocation, reachesLogs);
        running.add(execution);
        instance.finishBeforeShutdown(execution.reported());
        invocation.advance(Progress::starting);
        account.notice(Notice.Kind.COMMAND_STARTED, instance.id(), "the SSM agent runs the document");
        Map<String, String> environment = environment(invocation);
        account.inBackground(() -> {
            execution.run(host, environment);
            synchronized (account) {
                running.remove(execution);
                deliver();
            }
        });
    }

    /** As on a real instance, there is no AWS_REGION and no HOME. */
    private Map<String, String> environment(Invocation invocation) {
        Map<String, String> all = new HashMap<>();
        all.put("AWS_SSM_INSTANCE_ID", instance.id());
        all.put("AWS_SSM_REGION_NAME", account.region());
        all.put("AWS_SSM_PLATFORM_NAME", "Amazon Linux");
        all.put("AWS_SSM_PLATFORM_VERSION", "2023");
        all.put("SSM_COMMAND_ID", invocation.commandId());
        all.put("AWS_ENDPOINT_URL", endpoint.toString());
        all.put(
                "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                instance.metadata().endpoint().toString());
        if (account.has(Quirk.DEFAULT_HOST_MANAGEMENT)) {
            all.put("AWS_SHARED_CREDENTIALS_FILE", "/var/lib/amazon/ssm/credentials");
        }
        return all;
    }

    private void losePower() {
        Optional<LocalInstance> host;
        synchronized (account) {
            running.forEach(Execution::losePower);
            host = machine;
        }
        host.ifPresent(LocalInstance::kill);
    }
}
