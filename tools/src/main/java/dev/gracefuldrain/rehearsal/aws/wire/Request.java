package dev.gracefuldrain.rehearsal.aws.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Decision;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A signed call's parameters and its caller. Reading a parameter checks it. */
public final class Request {
    private static final String TOKEN_PREFIX = "page:";

    private final Service service;
    private final String action;
    private final JsonNode input;
    private final Session caller;
    private final boolean emptyPages;
    private boolean authorized;

    Request(Service service, String action, JsonNode input, Session caller, boolean emptyPages) {
        this.service = service;
        this.action = action;
        this.input = input;
        this.caller = caller;
        this.emptyPages = emptyPages && service.protocol() == Protocol.JSON;
    }

    public JsonNode input() {
        return input;
    }

    public Session caller() {
        return caller;
    }

    public Optional<String> optional(String name) {
        return Json.text(input.path(name));
    }

    public String text(String name) {
        return optional(name)
                .filter(value -> !value.isEmpty())
                .orElseThrow(() -> violation(name, "null", "must not be null"));
    }

    /** A required text that must match the API model's pattern. */
    public String text(String name, String pattern) {
        String value = text(name);
        if (!Pattern.compile(pattern, Pattern.DOTALL).matcher(value).matches()) {
            throw violation(name, value, "must satisfy regular expression pattern: " + pattern);
        }
        return value;
    }

    /** An optional text that must match the API model's pattern. */
    public Optional<String> optional(String name, String pattern) {
        return optional(name).map(value -> value.isEmpty() && value.matches(pattern) ? value : text(name, pattern));
    }

    public Optional<Integer> number(String name, int least, int most) {
        return optional(name).map(value -> {
            Integer number = Ints.tryParse(value);
            if (number == null || number < least || number > most) {
                throw violation(name, value, "must have value from " + least + " to " + most);
            }
            return number;
        });
    }

    /** A list of structures. The query protocol sends an empty list as an empty value. */
    public List<JsonNode> items(String name) {
        return input.path(name).isArray() ? Json.items(input.path(name)) : List.of();
    }

    public List<String> texts(String name, int most) {
        List<String> values = items(name).stream().map(JsonNode::asText).toList();
        if (values.size() > most) {
            throw violation(name, values.toString(), "must have length less than or equal to " + most);
        }
        return values;
    }

    /** The page that {@code NextToken} asks for, as the list {@code listName} and the next {@code NextToken}. */
    public <T> Fields page(String listName, List<T> all, int size, Function<T, Fields> describe) {
        return page(listName, "NextToken", all, size, describe);
    }

    /** For a service that has another name for the token. */
    public <T> Fields page(String listName, String tokenName, List<T> all, int size, Function<T, Fields> describe) {
        // A token counts half steps, so that an odd one can say that the empty page has been given.
        int position = optional(tokenName).map(Request::offset).orElse(0);
        if (emptyPages && position % 2 == 0) {
            return Fields.of(listName, List.of()).and(tokenName, token(position + 1));
        }
        int from = Math.min(position / 2, all.size());
        int to = Math.min(from + size, all.size());
        return Fields.of(listName, all.subList(from, to).stream().map(describe).toList())
                .and(tokenName, Optional.of(token(to * 2)).filter(next -> to < all.size()));
    }

    /** Throws unless the caller's role may take this action on the resource. */
    public void authorize(String resource, Map<String, String> tags) {
        Access access = Access.to(service.name() + ":" + action, resource).withResourceTags(tags);
        Decision decision = caller.role().decide(access);
        if (!decision.allowed()) {
            throw denial(" on resource: " + resource
                    + (decision == Decision.EXPLICIT_DENY
                            ? " with an explicit deny in an identity-based policy"
                            : " because no identity-based policy allows the " + access.action() + " action"));
        }
        authorized = true;
    }

    /** For the few actions that anyone with credentials may take. */
    public void needsNoPermission() {
        authorized = true;
    }

    /** The service's own validation error. */
    public AwsError invalid(String text) {
        return service.protocol().invalid(text);
    }

    AwsError denial(String why) {
        return service.protocol()
                .denied("User: " + caller.arn() + " is not authorized to perform: " + service.name() + ":" + action
                        + why);
    }

    boolean wasAuthorized() {
        return authorized;
    }

    private AwsError violation(String name, String value, String constraint) {
        return invalid("1 validation error detected: Value '" + value + "' at '" + name
                + "' failed to satisfy constraint: Member " + constraint);
    }

    private static String token(int position) {
        return Base64.getEncoder().encodeToString((TOKEN_PREFIX + position).getBytes(UTF_8));
    }

    private static int offset(String token) {
        try {
            String decoded = new String(Base64.getDecoder().decode(token), UTF_8);
            if (decoded.matches(TOKEN_PREFIX + "\\d+")) {
                return Integer.parseInt(decoded.substring(TOKEN_PREFIX.length()));
            }
        } catch (IllegalArgumentException notOurs) {
            // Refused below.
        }
        throw new AwsError("InvalidNextToken", "The token '" + token + "' is invalid.");
    }
}
