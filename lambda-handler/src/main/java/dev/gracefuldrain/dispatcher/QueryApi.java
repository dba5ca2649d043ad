package dev.gracefuldrain.dispatcher;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.protocols.query.unmarshall.XmlDomParser;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.AcquireInitialTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenResponse;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.retries.api.RetryToken;
import software.amazon.awssdk.retries.api.TokenAcquisitionFailedException;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * A query-protocol service, through the SDK's signer, HTTP client and retries. The generated clients for these few
 * calls would more than treble the zip.
 */
final class QueryApi {
    /** Few, because an instance waits on these calls and none is essential to it. */
    private static final int ATTEMPTS = 3;

    private final Connection connection;
    private final String service;
    private final String version;
    private final Region region;
    private final SdkHttpClient http;

    QueryApi(Connection connection, String service, String version) {
        this(connection, service, version, connection.region(), connection.http());
    }

    QueryApi(Connection connection, String service, String version, Region region, SdkHttpClient http) {
        this.connection = connection;
        this.service = service;
        this.version = version;
        this.region = region;
        this.http = http;
    }

    XmlElement call(String action, Map<String, String> parameters) {
        Map<String, List<String>> form = new LinkedHashMap<>();
        form.put("Action", List.of(action));
        form.put("Version", List.of(version));
        parameters.forEach((name, value) -> form.put(name, List.of(value)));
        String body = SdkHttpUtils.encodeAndFlattenFormData(form).orElseThrow();
        return Calls.make(service + ":" + action, () -> withRetries(body));
    }

    /** Every element at that path of names. */
    static Stream<XmlElement> at(XmlElement root, String... path) {
        Stream<XmlElement> found = Stream.of(root);
        for (String name : path) {
            found = found.flatMap(element -> element.getElementsByName(name).stream());
        }
        return found;
    }

    static Optional<String> text(XmlElement root, String... path) {
        return at(root, path)
                .map(XmlElement::textContent)
                .filter(text -> !text.isEmpty())
                .findFirst();
    }

    private XmlElement withRetries(String body) {
        RetryStrategy retries = Connection.retries(ATTEMPTS);
        RetryToken token = retries.acquireInitialToken(AcquireInitialTokenRequest.create(service))
                .token();
        while (true) {
            try {
                return post(body);
            } catch (SdkException failure) {
                try {
                    RefreshRetryTokenResponse next = retries.refreshRetryToken(RefreshRetryTokenRequest.builder()
                            .token(token)
                            .failure(failure)
                            .build());
                    token = next.token();
                    Thread.sleep(next.delay().toMillis());
                } catch (TokenAcquisitionFailedException noMoreTries) {
                    throw failure;
                } catch (InterruptedException interrupted) {
                    Thread.currentThread().interrupt();
                    throw failure;
                }
            }
        }
    }

    private XmlElement post(String body) {
        ContentStreamProvider payload = ContentStreamProvider.fromUtf8String(body);
        SdkHttpRequest request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.POST)
                .uri(connection.endpoint(service, region))
                .putHeader("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
                .putHeader("Content-Length", Integer.toString(body.length()))
                .build();
        SignedRequest signed = AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(connection.credentials())
                        .request(request)
                        .payload(payload)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region.id()));
        try {
            HttpExecuteResponse response = http.prepareRequest(HttpExecuteRequest.builder()
                            .request(signed.request())
                            .contentStreamProvider(payload)
                            .build())
                    .call();
            try (InputStream reply = response.responseBody().orElseGet(AbortableInputStream::createEmpty)) {
                int status = response.httpResponse().statusCode();
                if (response.httpResponse().isSuccessful()) {
                    return XmlDomParser.parse(reply);
                }
                // A 5xx may come from a proxy, with a body that is not XML.
                throw error(status, status >= 500 ? XmlElement.empty() : XmlDomParser.parse(reply));
            }
        } catch (IOException | UncheckedIOException e) {
            throw SdkClientException.create(e.toString(), e);
        }
    }

    /** EC2 wraps its error in one more element than the other services do. */
    private static AwsServiceException error(int status, XmlElement reply) {
        XmlElement error = Stream.concat(at(reply, "Error"), at(reply, "Errors", "Error"))
                .findFirst()
                .orElseGet(XmlElement::empty);
        return AwsServiceException.builder()
                .statusCode(status)
                .awsErrorDetails(AwsErrorDetails.builder()
                        .errorCode(text(error, "Code").orElse("HTTP " + status))
                        .errorMessage(text(error, "Message").orElse(null))
                        .build())
                .build();
    }
}
