package dev.gracefuldrain.rehearsal.aws.ec2;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import dev.gracefuldrain.rehearsal.aws.wire.Loopback;
import dev.gracefuldrain.rehearsal.aws.wire.Reply;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One instance's metadata service, version 2 only. Its port opens when first asked for. */
public final class Metadata {
    private static final Duration CREDENTIAL_LIFETIME = Duration.ofHours(6);
    private static final int LONGEST_TOKEN_SECONDS = 21_600;
    private static final String ROOT = "/latest/meta-data/";
    private static final String CREDENTIALS = ROOT + "iam/security-credentials/";

    private final Account account;
    private final Iam iam;
    private final Api api;
    private final String instanceId;
    private final Role role;
    private final Map<String, Instant> tokens = new HashMap<>();
    private @Nullable Loopback server;
    private @Nullable Session session;
    private Optional<String> targetState = Optional.empty();
    private Optional<String> spotAction = Optional.empty();

    Metadata(Account account, Iam iam, Api api, String instanceId, Role role) {
        this.account = account;
        this.iam = iam;
        this.api = api;
        this.instanceId = instanceId;
        this.role = role;
    }

    /** For {@code AWS_EC2_METADATA_SERVICE_ENDPOINT}. */
    public synchronized URI endpoint() {
        if (server == null) {
            server = new Loopback(account, this::serve);
        }
        return server.uri();
    }

    /** The credentials on offer now. Expired ones are replaced. */
    public synchronized Session credentials() {
        if (session == null || iam.hasExpired(session)) {
            session = iam.issue(role, instanceId, CREDENTIAL_LIFETIME);
        }
        return session;
    }

    /** Offers new credentials with this lifetime. The old ones stop working at once. */
    public synchronized void rotateCredentials(Duration lifetime) {
        iam.expire(credentials());
        session = iam.issue(role, instanceId, lifetime);
    }

    /** Makes every token that is out too old. */
    public synchronized void expireTokens() {
        tokens.clear();
    }

    public synchronized void setTargetLifecycleState(String state) {
        targetState = Optional.of(state);
    }

    public synchronized void setSpotAction(String action, Instant time) {
        spotAction = Optional.of(
                "{\"action\": \"%s\", \"time\": \"%s\"}".formatted(action, time.truncatedTo(ChronoUnit.SECONDS)));
    }

    /** Closes the port. */
    public void close() {
        Loopback open;
        synchronized (this) {
            open = server;
            server = null;
        }
        if (open != null) {
            open.close();
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        Call call = Call.arriving("imds", action(exchange.getRequestURI().getPath()), instanceId);
        Optional<Faults.Injected> fault = api.faults().strike(call);
        if (fault.isEmpty()) {
            send(call, answer(call.action(), exchange), exchange);
            return;
        }
        switch (fault.get().kind()) {
            case THROTTLE -> send(call, Reply.text(429, "Too Many Requests"), exchange);
            case SERVER_ERROR -> send(call, Reply.text(500, "Internal Server Error"), exchange);
            case DENY -> send(call, Reply.text(403, "Forbidden"), exchange);
            case LOST_REPLY -> api.journal().record(call);
            case HANG -> {
                api.journal().record(call);
                fault.get().hang();
            }
        }
    }

    private void send(Call call, Reply reply, HttpExchange exchange) throws IOException {
        api.journal().record(call.answered(reply.status(), "", ""));
        reply.sendTo(exchange);
    }

    /** The names under which faults and the journal know these requests. */
    private String action(String path) {
        return switch (path) {
            case "/latest/api/token" -> "GetToken";
            case CREDENTIALS, ROOT + "iam/security-credentials" -> "GetRoleName";
            case ROOT + "autoscaling/target-lifecycle-state" -> "GetTargetLifecycleState";
            case ROOT + "spot/instance-action" -> "GetSpotInstanceAction";
            case ROOT + "instance-id" -> "GetInstanceId";
            case ROOT + "placement/region" -> "GetRegion";
            default -> path.equals(CREDENTIALS + role.name()) ? "GetCredentials" : "GetUnknownPath";
        };
    }

    private synchronized Reply answer(String action, HttpExchange exchange) {
        Headers headers = exchange.getRequestHeaders();
        if (!exchange.getRequestMethod().equals(action.equals("GetToken") ? "PUT" : "GET")) {
            return Reply.text(405, "Method Not Allowed");
        }
        if (action.equals("GetToken")) {
            return token(String.valueOf(headers.getFirst("X-aws-ec2-metadata-token-ttl-seconds")));
        }
        Instant validUntil = tokens.getOrDefault(headers.getFirst("X-aws-ec2-metadata-token"), Instant.MIN);
        if (Instant.now().isAfter(validUntil)) {
            return Reply.text(401, "");
        }
        Optional<String> value =
                switch (action) {
                    case "GetRoleName" -> Optional.of(role.name());
                    case "GetCredentials" -> Optional.of(describe(credentials()));
                    case "GetTargetLifecycleState" ->
                        targetState.filter(state -> !account.has(Quirk.NO_TARGET_LIFECYCLE_STATE));
                    case "GetSpotInstanceAction" -> spotAction;
                    case "GetInstanceId" -> Optional.of(instanceId);
                    case "GetRegion" -> Optional.of(account.region());
                    default -> Optional.empty();
                };
        return value.map(text -> Reply.text(200, text))
                .orElse(Reply.text(404, "<html><head><title>404 - Not Found</title></head></html>\n"));
    }

    private Reply token(String lifetime) {
        Integer seconds = Ints.tryParse(lifetime);
        if (seconds == null || seconds < 1 || seconds > LONGEST_TOKEN_SECONDS) {
            return Reply.text(400, "Bad Request");
        }
        String token = Base64.getUrlEncoder().encodeToString((UUID.randomUUID() + "imds").getBytes(UTF_8));
        tokens.put(token, Instant.now().plusSeconds(seconds));
        return new Reply(
                200, Map.of("Content-Type", "text/plain", "X-aws-ec2-metadata-token-ttl-seconds", lifetime), token);
    }

    /** A field a line, with a space before each colon, as the real service prints it. */
    private static String describe(Session session) {
        return Json.object()
                .put("Code", "Success")
                .put(
                        "LastUpdated",
                        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
                .put("Type", "AWS-HMAC")
                .put("AccessKeyId", session.accessKeyId())
                .put("SecretAccessKey", session.secretKey())
                .put("Token", session.token())
                .put(
                        "Expiration",
                        session.expires().truncatedTo(ChronoUnit.SECONDS).toString())
                .toPrettyString();
    }
}
