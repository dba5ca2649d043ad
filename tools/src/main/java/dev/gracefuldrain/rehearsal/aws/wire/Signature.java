package dev.gracefuldrain.rehearsal.aws.wire;

import com.google.common.base.Splitter;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.signer.params.Aws4SignerParams;
import software.amazon.awssdk.http.SdkHttpFullRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.regions.Region;

/** A request's Signature Version 4, checked by having the AWS SDK sign the same request. */
record Signature(String accessKeyId, String scope, String region, String service, String headers, String value) {
    private static final Pattern AUTHORIZATION = Pattern.compile("AWS4-HMAC-SHA256 Credential=([^/]+)/"
            + "(\\d{8}/([^/]+)/([^/]+)/aws4_request), ?SignedHeaders=([^,]+), ?Signature=(\\w+)");
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Duration ALLOWED_SKEW = Duration.ofMinutes(15);

    static Optional<Signature> parse(@Nullable String authorization) {
        return Optional.ofNullable(authorization)
                .map(AUTHORIZATION::matcher)
                .filter(Matcher::matches)
                .map(m -> new Signature(m.group(1), m.group(2), m.group(3), m.group(4), m.group(5), m.group(6)));
    }

    /** The session that signed the request. */
    Session verify(HttpExchange exchange, byte[] body, Protocol protocol, Account account, Iam iam) {
        Headers received = exchange.getRequestHeaders();
        Session session = iam.session(accessKeyId)
                .filter(known -> List.of(known.token()).equals(received.get("X-Amz-Security-Token")))
                .orElseThrow(protocol::unknownKey);
        if (iam.hasExpired(session)) {
            throw protocol.expired();
        }
        if (!region.equals(account.region()) && !service.equals("iam")) {
            throw protocol.badSignature("Credential should be scoped to a valid region, not '" + region + "'.");
        }
        Instant signedAt = signedAt(received, protocol);
        if (Duration.between(signedAt, Instant.now()).abs().compareTo(ALLOWED_SKEW) > 0) {
            throw protocol.badSignature("Signature expired: " + DATE.format(signedAt) + " is over 15 min. from now.");
        }
        if (!Optional.of(this).equals(signAgain(exchange, body, session, signedAt))) {
            throw protocol.badSignature(
                    "The request signature we calculated does not match the signature you provided.");
        }
        return session;
    }

    private static Instant signedAt(Headers received, Protocol protocol) {
        try {
            return DATE.parse(String.valueOf(received.getFirst("X-Amz-Date")), Instant::from);
        } catch (DateTimeParseException e) {
            throw protocol.badSignature("Authorization header requires a valid 'X-Amz-Date' header.");
        }
    }

    // The SDK's newer signer always signs a checksum header of its own, so it cannot repeat curl's signature.
    @SuppressWarnings("deprecation")
    private Optional<Signature> signAgain(HttpExchange exchange, byte[] body, Session session, Instant signedAt) {
        Headers received = exchange.getRequestHeaders();
        URI target = exchange.getRequestURI();
        SdkHttpFullRequest.Builder request = SdkHttpFullRequest.builder()
                .method(SdkHttpMethod.fromValue(exchange.getRequestMethod()))
                .uri(URI.create("http://" + received.getFirst("Host")))
                .encodedPath(target.getRawPath())
                .contentStreamProvider(() -> new ByteArrayInputStream(body));
        Form.decode(Objects.toString(target.getRawQuery(), "")).forEach(request::putRawQueryParameter);
        for (String name : Splitter.on(';').split(headers)) {
            request.putHeader(name, received.getOrDefault(name, List.of()));
        }
        Aws4SignerParams parameters = Aws4SignerParams.builder()
                .awsCredentials(
                        AwsSessionCredentials.create(session.accessKeyId(), session.secretKey(), session.token()))
                .signingName(service)
                .signingRegion(Region.of(region))
                .signingClockOverride(Clock.fixed(signedAt, ZoneOffset.UTC))
                .build();
        return software.amazon.awssdk.auth.signer.Aws4Signer.create()
                .sign(request.build(), parameters)
                .firstMatchingHeader("Authorization")
                .flatMap(Signature::parse);
    }
}
