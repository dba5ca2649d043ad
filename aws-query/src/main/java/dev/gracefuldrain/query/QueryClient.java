package dev.gracefuldrain.query;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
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
 * Calls a service that speaks AWS's Query protocol, without its SDK module, which for EC2 alone is 27 MB. It signs,
 * retries and fails as the SDK's clients do.
 *
 * @param longestCall no retry begins after this long
 */
public record QueryClient(
        String service,
        String version,
        URI endpoint,
        Region region,
        AwsCredentialsProvider credentials,
        SdkHttpClient http,
        RetryStrategy retries,
        Duration longestCall) {
    private static final int MOST_FILTER_VALUES = 200;

    public XmlElement call(String action, Map<String, String> parameters) {
        Map<String, List<String>> form = new LinkedHashMap<>();
        form.put("Action", List.of(action));
        form.put("Version", List.of(version));
        parameters.forEach((name, value) -> form.put(name, List.of(value)));
        String body = SdkHttpUtils.encodeAndFlattenFormData(form).orElseThrow();

        Instant limit = Instant.now().plus(longestCall);
        RetryToken token = retries.acquireInitialToken(AcquireInitialTokenRequest.create(service))
                .token();
        while (true) {
            try {
                return post(body);
            } catch (SdkException failure) {
                if (Instant.now().isAfter(limit)) {
                    throw failure;
                }
                token = pauseOrThrow(token, failure);
            }
        }
    }

    /** Returns every page of a listing whose replies have their next token at this path. */
    public List<XmlElement> pages(String action, Map<String, String> parameters, String tokenPath) {
        List<XmlElement> pages = new ArrayList<>();
        Map<String, String> query = new LinkedHashMap<>(parameters);
        String next;
        do {
            XmlElement page = call(action, query);
            pages.add(page);
            next = text(page, tokenPath);
            query.put("NextToken", next);
        } while (!next.isEmpty());
        return pages;
    }

    /** Asks EC2 by filter, because one id that it has forgotten would fail a whole list of ids. */
    public List<XmlElement> describeInstances(List<String> ids) {
        List<XmlElement> instances = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += MOST_FILTER_VALUES) {
            Map<String, String> filter = new LinkedHashMap<>(Map.of("Filter.1.Name", "instance-id"));
            for (int i = from; i < Math.min(from + MOST_FILTER_VALUES, ids.size()); i++) {
                filter.put("Filter.1.Value." + (i - from + 1), ids.get(i));
            }
            for (XmlElement page : pages("DescribeInstances", filter, "nextToken")) {
                // An instance that is not listed counts as gone, so a broken reply must not pass for an empty one.
                if (all(page, "reservationSet").isEmpty()) {
                    throw SdkClientException.create("the reply has no reservationSet");
                }
                instances.addAll(all(page, "reservationSet/item/instancesSet/item"));
            }
        }
        return instances;
    }

    /** Returns the elements at a path like {@code Environments/member}. */
    public static List<XmlElement> all(XmlElement root, String path) {
        Stream<XmlElement> found = Stream.of(root);
        for (String name : path.split("/", -1)) {
            found = found.flatMap(element -> element.getElementsByName(name).stream());
        }
        return found.toList();
    }

    /** Returns the empty text where there is no such element. */
    public static String text(XmlElement root, String path) {
        return all(root, path).stream().findFirst().map(XmlElement::textContent).orElse("");
    }

    private RetryToken pauseOrThrow(RetryToken token, SdkException failure) {
        try {
            RefreshRetryTokenResponse next = retries.refreshRetryToken(RefreshRetryTokenRequest.builder()
                    .token(token)
                    .failure(failure)
                    .build());
            Thread.sleep(next.delay().toMillis());
            return next.token();
        } catch (TokenAcquisitionFailedException noMoreTries) {
            throw failure;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw failure;
        }
    }

    private XmlElement post(String body) {
        ContentStreamProvider content = ContentStreamProvider.fromUtf8String(body);
        SdkHttpRequest unsigned = SdkHttpRequest.builder()
                .method(SdkHttpMethod.POST)
                .uri(endpoint)
                .putHeader("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
                .putHeader("Content-Length", Integer.toString(body.length()))
                .build();
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(request -> request.identity(credentials.resolveCredentials())
                        .request(unsigned)
                        .payload(content)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region.id()))
                .request();
        try {
            HttpExecuteResponse response = http.prepareRequest(HttpExecuteRequest.builder()
                            .request(signed)
                            .contentStreamProvider(content)
                            .build())
                    .call();
            try (InputStream reply = response.responseBody().orElseGet(AbortableInputStream::createEmpty)) {
                if (!response.httpResponse().isSuccessful()) {
                    throw refusal(response.httpResponse().statusCode(), reply);
                }
                return XmlDomParser.parse(reply);
            }
        } catch (IOException | UncheckedIOException e) {
            throw SdkClientException.create("No answer from " + endpoint + ": " + e, e);
        }
    }

    private static AwsServiceException refusal(int status, InputStream reply) {
        AwsErrorDetails.Builder details =
                AwsErrorDetails.builder().errorCode("HTTP " + status).errorMessage("");
        try {
            XmlElement root = XmlDomParser.parse(reply);
            // EC2 wraps its error in one more element than the other services do.
            Stream.of("Error", "Errors/Error")
                    .flatMap(path -> all(root, path).stream())
                    .filter(error -> !text(error, "Code").isEmpty())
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
