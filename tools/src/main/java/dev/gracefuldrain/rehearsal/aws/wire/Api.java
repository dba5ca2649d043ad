package dev.gracefuldrain.rehearsal.aws.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.sun.net.httpserver.HttpExchange;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The one endpoint that serves every service, as {@code AWS_ENDPOINT_URL} expects. Services plug their actions in. */
public final class Api implements AutoCloseable {
    /** Runs under the account's lock, and throws {@link AwsError} to refuse. */
    @FunctionalInterface
    public interface Handler {
        Fields handle(Request request);
    }

    private final Account account;
    private final Iam iam;
    private final Journal journal = new Journal();
    private final Faults faults = new Faults();
    private final Map<String, Service> services = new ConcurrentHashMap<>();
    private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
    private final List<Route> routes = new CopyOnWriteArrayList<>();
    private final Loopback server;

    public Api(Account account, Iam iam) {
        this.account = account;
        this.iam = iam;
        server = new Loopback(account, this::serve);
    }

    /** Adds or replaces an action that IAM grants only on {@code *}. */
    public void add(Service service, String action, Handler handler) {
        addScoped(service, action, request -> {
            request.authorize("*", Map.of());
            return handler.handle(request);
        });
    }

    /** Adds or replaces an action whose handler names its resources to {@link Request#authorize}. */
    public void addScoped(Service service, String action, Handler handler) {
        services.put(service.name(), service);
        handlers.put(service.name() + ":" + action, handler);
    }

    /** Says where a REST action is found, like {@code GET /2015-03-31/functions/{FunctionName}}. */
    public void route(Service service, String action, String template) {
        routes.add(new Route(service, action, template));
    }

    public URI endpoint() {
        return server.uri();
    }

    public Journal journal() {
        return journal;
    }

    public Faults faults() {
        return faults;
    }

    private void serve(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        Call call = Call.arriving("", "", "");
        Optional<Signature> signature =
                Signature.parse(exchange.getRequestHeaders().getFirst("Authorization"));
        Service service =
                signature.map(signed -> services.get(signed.service())).orElse(Service.AUTO_SCALING);
        Optional<Faults.Injected> fault = Optional.empty();
        Reply reply;
        try {
            Signature signed = signature.orElseThrow(
                    () -> new AwsError(403, "MissingAuthenticationToken", "Request is missing Authentication Token"));
            if (!signed.service().equals(service.name())) {
                throw service.protocol().badSignature("The local AWS has no service '" + signed.service() + "'.");
            }
            call = read(call, service, exchange, new String(body, UTF_8));
            Session caller = signed.verify(exchange, body, service.protocol(), account, iam);
            call = call.by(caller.name());
            fault = faults.strike(call);
            if (is(fault, Fault.Kind.HANG)) {
                journal.record(call);
                fault.orElseThrow().hang();
                return;
            }
            Request request = new Request(service, call.action(), call.input(), caller, account.has(Quirk.EMPTY_PAGES));
            reply = service.protocol().reply(service, call.action(), act(service, call.action(), request, fault));
            journal.record(call.answered(200, "", ""));
        } catch (RuntimeException e) {
            AwsError error = e instanceof AwsError refusal
                    ? refusal
                    : new AwsError(500, "InternalFailure", Throwables.getStackTraceAsString(e));
            reply = service.protocol().error(service, error);
            journal.record(call.answered(error.status(), error.code(), error.text()));
        }
        if (!is(fault, Fault.Kind.LOST_REPLY)) {
            reply.sendTo(exchange);
        }
    }

    private Fields act(Service service, String action, Request request, Optional<Faults.Injected> fault) {
        if (is(fault, Fault.Kind.THROTTLE)) {
            throw service.protocol().throttled();
        }
        if (is(fault, Fault.Kind.SERVER_ERROR)) {
            throw service.failed();
        }
        if (is(fault, Fault.Kind.DENY)) {
            throw request.denial(" with an explicit deny in a service control policy");
        }
        Handler handler = handlers.get(service.name() + ":" + action);
        if (handler == null) {
            throw new AwsError("InvalidAction", "The local AWS has no action " + service.name() + ":" + action);
        }
        synchronized (account) {
            Fields reply = handler.handle(request);
            if (!request.wasAuthorized()) {
                throw new IllegalStateException(action + " answered without asking IAM");
            }
            return reply;
        }
    }

    private static boolean is(Optional<Faults.Injected> fault, Fault.Kind kind) {
        return fault.filter(injected -> injected.kind() == kind).isPresent();
    }

    private Call read(Call call, Service service, HttpExchange exchange, String body) {
        String query = Objects.toString(exchange.getRequestURI().getRawQuery(), "");
        String type = Objects.toString(exchange.getRequestHeaders().getFirst("Content-Type"), "");
        return switch (service.protocol()) {
            case QUERY, EC2 -> {
                JsonNode input = Form.tree(type.startsWith("application/x-www-form-urlencoded") ? body : query);
                if (!input.path("Version").asText().equals(service.version())) {
                    throw new AwsError("InvalidAction", "Could not find operation for version " + input.get("Version"));
                }
                yield call.asking(service.name(), input.path("Action").asText(), input);
            }
            case JSON -> {
                String target = String.valueOf(exchange.getRequestHeaders().getFirst("X-Amz-Target"));
                if (!target.startsWith(service.version() + ".") || !type.startsWith("application/x-amz-json-1.")) {
                    throw new AwsError("UnknownOperationException", target + " as " + type);
                }
                yield call.asking(
                        service.name(), target.substring(service.version().length() + 1), json(body));
            }
            case REST_JSON -> readRest(call, service, exchange, query, body);
        };
    }

    private Call readRest(Call call, Service service, HttpExchange exchange, String query, String body) {
        for (Route route : routes) {
            Optional<Map<String, String>> values = route.match(
                    exchange.getRequestMethod(), exchange.getRequestURI().getRawPath());
            if (route.service().equals(service) && values.isPresent()) {
                ObjectNode input = body.isEmpty() ? Json.object() : (ObjectNode) json(body);
                Form.decode(query).forEach(input::put);
                values.get().forEach(input::put);
                return call.asking(service.name(), route.action(), input);
            }
        }
        throw new AwsError(404, "UnknownOperationException", "The local AWS has no " + exchange.getRequestURI());
    }

    private static JsonNode json(String body) {
        return Json.parseObject(body)
                .orElseThrow(() -> new AwsError("SerializationException", "The body is not a JSON object."));
    }

    @Override
    public void close() {
        faults.clear();
        server.close();
    }
}
