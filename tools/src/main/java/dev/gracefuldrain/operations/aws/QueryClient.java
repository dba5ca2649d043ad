package dev.gracefuldrain.operations.aws;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.protocols.query.unmarshall.XmlDomParser;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;
import software.amazon.awssdk.retries.api.AcquireInitialTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenResponse;
import software.amazon.awssdk.retries.api.RetryToken;
import software.amazon.awssdk.retries.api.TokenAcquisitionFailedException;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** A query API without its SDK module, which for EC2 is 27 MB. It signs, retries and fails as the SDK's clients do. */
record QueryClient(Clients clients, String service, String version, URI endpoint) {
    XmlElement call(String action, Map<String, String> parameters) {
        Map<String, List<String>> form = new LinkedHashMap<>();
        form.put("Action", List.of(action));
        form.put("Version", List.of(version));
        parameters.forEach((name, value) -> form.put(name, List.of(value)));
        String body = SdkHttpUtils.encodeAndFlattenFormData(form).orElseThrow();
        Instant limit = Instant.now().plus(Clients.LONGEST_CALL);
        RetryToken token = Clients.RETRIES
                .acquireInitialToken(AcquireInitialTokenRequest.create(service))
                .token();
        while (true) {
            try {
                return send(body);
            } catch (SdkException failure) {
                if (Instant.now().isAfter(limit)) {
                    throw failure;
                }
                token = pauseOrThrow(token, failure);
            }
        }
    }

    /** The elements at a path like {@code Environments/member}. */
    static List<XmlElement> all(XmlElement root, String path) {
        Stream<XmlElement> found = Stream.of(root);
        for (String name : Splitter.on('/').split(path)) {
            found = found.flatMap(element -> element.getElementsByName(name).stream());
        }
        return found.toList();
    }

    /** Empty where there is no such element. */
    static String text(XmlElement root, String path) {
        return all(root, path).stream().findFirst().map(XmlElement::textContent).orElse("");
    }

    private static RetryToken pauseOrThrow(RetryToken token, SdkException failure) {
        try {
            RefreshRetryTokenResponse next = Clients.RETRIES.refreshRetryToken(RefreshRetryTokenRequest.builder()
                    .token(token)
                    .failure(failure)
                    .build());
            Pause.of(next.delay());
            return next.token();
        } catch (TokenAcquisitionFailedException noMoreTries) {
            throw failure;
        }
    }

    private XmlElement send(String body) {
        ContentStreamProvider content = ContentStreamProvider.fromUtf8String(body);
        SdkHttpRequest unsigned = SdkHttpRequest.builder()
                .method(SdkHttpMethod.POST)
                .uri(endpoint)
                .putHeader("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
                .putHeader("Content-Length", Integer.toString(body.length()))
                .build();
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(request -> request.identity(clients.credentials().resolveCredentials())
                        .request(unsigned)
                        .payload(content)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(
                                AwsV4HttpSigner.REGION_NAME, clients.region().id()))
                .request();
        try {
            HttpExecuteResponse response = clients.http()
                    .prepareRequest(HttpExecuteRequest.builder()
                            .request(signed)
                            .contentStreamProvider(content)
                            .build())
                    .call();
            try (InputStream reply =
                    response.responseBody().map(InputStream.class::cast).orElseGet(InputStream::nullInputStream)) {
                if (!response.httpResponse().isSuccessful()) {
                    throw refusal(response.httpResponse().statusCode(), reply);
                }
                return XmlDomParser.parse(reply);
            }
        } catch (IOException e) {
            throw SdkClientException.create("No answer from " + endpoint, e);
        }
    }

    private static AwsServiceException refusal(int status, InputStream reply) {
        AwsErrorDetails.Builder details =
                AwsErrorDetails.builder().errorCode("HTTP " + status).errorMessage("");
        try {
            XmlElement root = XmlDomParser.parse(reply);
            Stream.of("Error", "Errors/Error")
                    .flatMap(path -> all(root, path).stream())
                    .findFirst()
                    .ifPresent(error -> details.errorCode(text(error, "Code")).errorMessage(text(error, "Message")));
        } catch (SdkClientException notXml) {
            details.errorMessage("the reply is not XML");
        }
        return AwsServiceException.builder()
                .statusCode(status)
                .awsErrorDetails(details.build())
                .build();
    }
}
