package dev.gracefuldrain.rehearsal.aws.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.messaging.Sqs;
import dev.gracefuldrain.rehearsal.aws.monitoring.CloudWatch;
import dev.gracefuldrain.rehearsal.aws.monitoring.Metric;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A function, with its queue of asynchronous invocations. They run one at a time, since each sandbox takes a JVM. */
public final class LambdaFunction {
    /** A statement of the function's resource policy. */
    public record Permission(String action, String principal, Optional<String> sourceArn) {
        public Policy policy(String functionArn) {
            ObjectNode statement =
                    Json.object().put("Effect", "Allow").put("Action", action).put("Resource", functionArn);
            statement.putObject("Principal").put("Service", principal);
            sourceArn.ifPresent(
                    arn -> statement.putObject("Condition").putObject("ArnLike").put("AWS:SourceArn", arn));
            return Policy.parse(Json.of(Map.of("Version", "2012-10-17", "Statement", List.of(statement)))
                    .toString());
        }
    }

    private record Attempt(String requestId, JsonNode event, int number, CompletableFuture<Void> ran) {}

    private final Account account;
    private final Sqs sqs;
    private final CloudWatch cloudWatch;
    private final Configuration configuration;
    private final Supplier<Sandbox> sandboxes;
    private final List<Permission> permissions = new CopyOnWriteArrayList<>();
    private final Deque<Attempt> queue = new ArrayDeque<>();
    private Optional<Sandbox> current = Optional.empty();
    private boolean busy;
    private int retries = 2;
    private Optional<String> onFailure = Optional.empty();
    private Duration retryPause = Duration.ofMinutes(1);
    private int interludes;
    private boolean paused;
    private boolean closed;

    LambdaFunction(
            Account account, Sqs sqs, CloudWatch cloudWatch, Configuration configuration, Supplier<Sandbox> sandboxes) {
        this.account = account;
        this.sqs = sqs;
        this.cloudWatch = cloudWatch;
        this.configuration = configuration;
        this.sandboxes = sandboxes;
    }

    public String name() {
        return configuration.name();
    }

    public String arn() {
        return account.arn("lambda", "function:" + name());
    }

    public Configuration configuration() {
        return configuration;
    }

    /** Live: a change to the list changes the function. */
    public List<Permission> permissions() {
        return permissions;
    }

    public boolean permits(String service, String sourceArn) {
        Access access = Access.to("lambda:InvokeFunction", arn()).by(service).with("aws:SourceArn", sourceArn);
        return permissions.stream()
                .anyMatch(permission -> permission.policy(arn()).allows(access));
    }

    public synchronized void configureAsync(int retryAttempts, Optional<String> failureDestination) {
        Configuration.require(retryAttempts >= 0 && retryAttempts <= 2, "MaximumRetryAttempts must be from 0 to 2");
        retries = retryAttempts;
        onFailure = failureDestination;
    }

    /** The pause before the first retry, which on AWS is a minute. The second is twice as long. */
    public synchronized void setRetryPause(Duration pause) {
        retryPause = pause;
    }

    /** The result completes once the first attempt is over and its output is in the logs. */
    public CompletableFuture<Void> invokeAsync(JsonNode event) {
        Attempt attempt = new Attempt(UUID.randomUUID().toString(), event, 1, new CompletableFuture<>());
        enqueue(attempt);
        return attempt.ran();
    }

    /** Ends its JVM once that is idle, and keeps further invocations waiting until {@link #resume}. */
    public void pause() {
        betweenInvocations(() -> {
            synchronized (this) {
                paused = true;
            }
            closeSandbox();
        });
    }

    public synchronized void resume() {
        paused = false;
        dispatch();
    }

    /** Waits until no invocation runs, and starts none during the change, so that none sees half of it. */
    public void betweenInvocations(Runnable change) {
        try {
            synchronized (this) {
                interludes++;
                while (busy) {
                    wait();
                }
            }
            change.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            synchronized (this) {
                interludes--;
                dispatch();
            }
        }
    }

    void close() {
        synchronized (this) {
            closed = true;
            queue.forEach(attempt -> attempt.ran().complete(null));
            queue.clear();
        }
        closeSandbox();
    }

    private void closeSandbox() {
        Optional<Sandbox> last;
        synchronized (this) {
            last = current;
        }
        last.ifPresent(Sandbox::close);
    }

    private synchronized void enqueue(Attempt attempt) {
        if (closed) {
            attempt.ran().complete(null);
            return;
        }
        queue.add(attempt);
        dispatch();
    }

    private synchronized void dispatch() {
        if (!paused && !busy && interludes == 0 && !queue.isEmpty()) {
            Attempt attempt = queue.remove();
            Sandbox sandbox = current.filter(Sandbox::isUsable).orElseGet(sandboxes);
            current = Optional.of(sandbox);
            busy = true;
            account.inBackground(() -> run(attempt, sandbox));
        }
    }

    private void run(Attempt attempt, Sandbox sandbox) {
        try {
            sandbox.invoke(attempt.requestId(), arn(), attempt.event()).ifPresent(error -> failed(attempt, error));
        } finally {
            synchronized (this) {
                busy = false;
                notifyAll();
                dispatch();
            }
            attempt.ran().complete(null);
        }
    }

    private void failed(Attempt attempt, JsonNode error) {
        Optional<String> destination;
        boolean again;
        synchronized (this) {
            if (closed) {
                return;
            }
            again = attempt.number() <= retries;
            destination = again ? Optional.empty() : onFailure;
            if (again) {
                Attempt next = new Attempt(
                        attempt.requestId(), attempt.event(), attempt.number() + 1, new CompletableFuture<>());
                account.after(retryPause.multipliedBy(attempt.number()), () -> enqueue(next));
            }
        }
        cloudWatch.put(new Metric("AWS/Lambda", "Errors", Map.of("FunctionName", name())), 1);
        account.notice(
                again ? Notice.Kind.RETRYING : Notice.Kind.PROBLEM,
                name(),
                "the function " + name() + " failed: "
                        + error.path("errorMessage").asText());
        destination.ifPresent(
                arn -> sqs.sendAs(configuration.role(), new Sqs.Message(arn, record(attempt, error), Map.of())));
    }

    private String record(Attempt attempt, JsonNode error) {
        ObjectNode record = Json.object()
                .put("version", "1.0")
                .put("timestamp", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
        record.putObject("requestContext")
                .put("requestId", attempt.requestId())
                .put("functionArn", arn() + ":$LATEST")
                .put("condition", "RetriesExhausted")
                .put("approximateInvokeCount", attempt.number());
        record.set("requestPayload", attempt.event());
        record.putObject("responseContext")
                .put("statusCode", 200)
                .put("executedVersion", "$LATEST")
                .put("functionError", "Unhandled");
        record.set("responsePayload", error);
        return record.toString();
    }
}
