package dev.gracefuldrain.rehearsal.aws.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.time.Instant;

/**
 * One request that the local AWS received.
 *
 * @param at when it arrived
 * @param service like {@code autoscaling}; {@code imds} for instance metadata
 * @param caller the session's name: an instance's id or a function's name. Empty if the signature was bad
 * @param status the HTTP status, or 0 if the request was left hanging
 * @param error the error's code, or empty
 */
public record Call(
        Instant at,
        String service,
        String action,
        String caller,
        JsonNode input,
        int status,
        String error,
        String message) {
    public boolean succeeded() {
        return status == 200;
    }

    /** Whether IAM refused it. */
    public boolean denied() {
        return error.startsWith("AccessDenied") || error.equals("UnauthorizedOperation");
    }

    /** A top-level parameter, or empty. */
    public String parameter(String name) {
        return input.path(name).asText();
    }

    /** A call that has just arrived and has no answer yet. */
    public static Call arriving(String service, String action, String caller) {
        return new Call(Instant.now(), service, action, caller, Json.object(), 0, "", "");
    }

    public Call answered(int httpStatus, String code, String text) {
        return new Call(at, service, action, caller, input, httpStatus, code, text);
    }

    Call asking(String serviceName, String actionName, JsonNode parameters) {
        return new Call(at, serviceName, actionName, caller, parameters, status, error, message);
    }

    Call by(String session) {
        return new Call(at, service, action, session, input, status, error, message);
    }
}
