package dev.gracefuldrain.rehearsal.aws.wire;

import com.google.common.xml.XmlEscapers;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** How a service puts replies and errors on the wire. */
public enum Protocol {
    QUERY,
    EC2,
    JSON,
    REST_JSON;

    Reply reply(Service service, String action, Fields fields) {
        String id = UUID.randomUUID().toString();
        return switch (this) {
            case QUERY ->
                xml(
                        200,
                        service,
                        action + "Response",
                        Fields.of(action + "Result", fields).and("ResponseMetadata", Fields.of("RequestId", id)));
            case EC2 ->
                xml(
                        200,
                        service,
                        action + "Response",
                        Fields.of("requestId", id).andAll(fields.values()));
            case JSON, REST_JSON -> json(200, Map.of("x-amzn-RequestId", id), fields);
        };
    }

    Reply error(Service service, AwsError error) {
        String id = UUID.randomUUID().toString();
        Fields fields = Fields.of("Code", error.code()).and("Message", error.text());
        return switch (this) {
            case QUERY -> {
                Fields typed = Fields.of("Type", error.status() < 500 ? "Sender" : "Receiver")
                        .andAll(fields.values());
                yield xml(
                        error.status(),
                        service,
                        "ErrorResponse",
                        Fields.of("Error", typed).and("RequestId", id));
            }
            case EC2 ->
                xml(
                        error.status(),
                        service,
                        "Response",
                        Fields.of("Errors", Fields.of("Error", fields)).and("RequestID", id));
            case JSON ->
                json(
                        error.status(),
                        Map.of("x-amzn-RequestId", id),
                        Fields.of("__type", error.code()).and("message", error.text()));
            case REST_JSON ->
                json(
                        error.status(),
                        Map.of("x-amzn-RequestId", id, "x-amzn-ErrorType", error.code()),
                        Fields.of("Message", error.text()));
        };
    }

    AwsError throttled() {
        return switch (this) {
            case QUERY -> new AwsError("Throttling", "Rate exceeded");
            case EC2 -> new AwsError(503, "RequestLimitExceeded", "Request limit exceeded.");
            case JSON -> new AwsError("ThrottlingException", "Rate exceeded");
            case REST_JSON -> new AwsError(429, "TooManyRequestsException", "Rate exceeded");
        };
    }

    AwsError denied(String text) {
        return switch (this) {
            case QUERY -> new AwsError(403, "AccessDenied", text);
            case EC2 -> new AwsError(403, "UnauthorizedOperation", text);
            case JSON -> new AwsError("AccessDeniedException", text);
            case REST_JSON -> new AwsError(403, "AccessDeniedException", text);
        };
    }

    AwsError invalid(String text) {
        return new AwsError(pick("ValidationError", "InvalidParameterValue", "ValidationException"), text);
    }

    AwsError unknownKey() {
        return unauthenticated(
                pick("InvalidClientTokenId", "AuthFailure", "UnrecognizedClientException"),
                "The security token included in the request is invalid.");
    }

    AwsError expired() {
        return unauthenticated(
                pick("ExpiredToken", "RequestExpired", "ExpiredTokenException"),
                "The security token included in the request is expired");
    }

    AwsError badSignature(String text) {
        return unauthenticated(pick("SignatureDoesNotMatch", "AuthFailure", "InvalidSignatureException"), text);
    }

    private AwsError unauthenticated(String code, String text) {
        return new AwsError(this == JSON ? 400 : this == EC2 ? 401 : 403, code, text);
    }

    private String pick(String query, String ec2, String json) {
        return this == QUERY ? query : this == EC2 ? ec2 : json;
    }

    private Reply json(int status, Map<String, String> headers, Fields fields) {
        Map<String, String> all = new HashMap<>(headers);
        all.put("Content-Type", this == JSON ? "application/x-amz-json-1.1" : "application/json");
        return new Reply(status, all, Json.of(plain(fields)).toString());
    }

    private static Object plain(Object value) {
        if (value instanceof Fields fields) {
            return plain(fields.values());
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            map.forEach((key, item) -> copy.put(key, plain(item)));
            return copy;
        }
        if (value instanceof Collection<?> list) {
            return list.stream().map(Protocol::plain).toList();
        }
        return value instanceof Instant time ? (Object) (time.toEpochMilli() / 1000.0) : value;
    }

    private Reply xml(int status, Service service, String root, Fields fields) {
        StringBuilder out = new StringBuilder("<" + root + " xmlns=\"" + service.namespace() + "\">");
        fields.values().forEach((name, value) -> element(out, name, value));
        return new Reply(status, Map.of("Content-Type", "text/xml"), out + "</" + root + ">\n");
    }

    private void element(StringBuilder out, String name, Object value) {
        out.append('<').append(name).append('>');
        if (value instanceof Fields fields) {
            fields.values().forEach((key, item) -> element(out, key, item));
        } else if (value instanceof Map<?, ?> map) {
            map.forEach(
                    (key, item) -> element(out, "entry", Fields.of("key", key).and("value", item)));
        } else if (value instanceof Collection<?> list) {
            list.forEach(item -> element(out, this == EC2 ? "item" : "member", item));
        } else if (value instanceof Instant time) {
            out.append(time.truncatedTo(ChronoUnit.MILLIS));
        } else {
            // The attribute escaper also protects carriage returns, which a parser would turn into line feeds.
            out.append(XmlEscapers.xmlAttributeEscaper().escape(value.toString()));
        }
        out.append("</").append(name).append('>');
    }
}
