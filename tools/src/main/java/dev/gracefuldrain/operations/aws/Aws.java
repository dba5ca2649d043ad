package dev.gracefuldrain.operations.aws;

import com.google.common.base.Strings;
import dev.gracefuldrain.codegen.Account;
import dev.gracefuldrain.config.RawConfig;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.autoscaling.model.Activity;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.cloudwatchlogs.model.LogGroup;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.model.ListRulesRequest;
import software.amazon.awssdk.services.eventbridge.model.ListRulesResponse;
import software.amazon.awssdk.services.eventbridge.model.Rule;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.iam.model.Role;
import software.amazon.awssdk.services.lambda.LambdaClient;
import software.amazon.awssdk.services.ssm.SsmClient;

/** One account and region, signed in. Each client is made when first used, since that takes a while. */
public final class Aws implements AutoCloseable {
    public static final String TERMINATING = "autoscaling:EC2_INSTANCE_TERMINATING";

    private final SignIn signIn;
    private final Map<Class<?>, Object> clients = new ConcurrentHashMap<>();

    private Aws(SignIn signIn) {
        this.signIn = signIn;
    }

    /** Throws a {@link ConfigException} of one line if the credentials, the region or the account are wrong. */
    public static Aws connect(RawConfig raw) {
        SdkHttpClient http = UrlConnectionHttpClient.builder()
                .connectionTimeout(Duration.ofSeconds(5))
                .socketTimeout(Duration.ofSeconds(20))
                .build();
        return new Aws(SignIn.with(new ProviderConfig(raw), http));
    }

    /** Returns a warning for each of the provider's keys that {@link #connect} does not heed, and that may matter. */
    public static List<String> unusedKeys(RawConfig raw) {
        return new ProviderConfig(raw).unusedKeys();
    }

    public Account account() {
        return signIn.account();
    }

    /** Like {@code account 123456789012, eu-west-1}. */
    public String place() {
        return "account " + account().id() + ", " + account().region();
    }

    /** The ARN that the calls are made as. */
    public String caller() {
        return signIn.caller();
    }

    public AutoScalingClient autoScaling() {
        return client(AutoScalingClient.class, AutoScalingClient::builder, "autoscaling");
    }

    /** Every group in the region. At a hundred a call, that is far fewer calls than asking for each. */
    public Reading<List<AutoScalingGroup>> groups() {
        return Reading.of(
                "autoscaling:DescribeAutoScalingGroups",
                () ->
                        autoScaling()
                                .describeAutoScalingGroupsPaginator(request -> request.maxRecords(100))
                                .autoScalingGroups()
                                .stream()
                                .toList());
    }

    public Reading<List<LifecycleHook>> hooks(String group) {
        // ValidationError is how Auto Scaling says that the group has gone since it was listed.
        return Reading.listUnless(
                "ValidationError",
                "autoscaling:DescribeLifecycleHooks",
                () -> autoScaling()
                        .describeLifecycleHooks(request -> request.autoScalingGroupName(group))
                        .lifecycleHooks());
    }

    /** A group's scaling activities: the open ones, and then six weeks of the others, newest first. Pages are read as needed. */
    public Stream<Activity> activities(String group) {
        return autoScaling()
                .describeScalingActivitiesPaginator(request -> request.autoScalingGroupName(group)
                        .includeDeletedGroups(true)
                        .maxRecords(100))
                .activities()
                .stream();
    }

    public SsmClient ssm() {
        return client(SsmClient.class, SsmClient::builder, "ssm");
    }

    public RunCommands commands() {
        return new RunCommands(this);
    }

    public EventBridgeClient events() {
        return client(EventBridgeClient.class, EventBridgeClient::builder, "events", "eventbridge", "cloudwatchevents");
    }

    /** The default bus's rules whose names start so. The SDK has no paginator for them, and a page may be empty. */
    public Reading<List<Rule>> rules(String prefix) {
        return Reading.of("events:ListRules", () -> {
            List<Rule> found = new ArrayList<>();
            ListRulesRequest.Builder request = ListRulesRequest.builder()
                    .namePrefix(Strings.emptyToNull(prefix))
                    .limit(100);
            ListRulesResponse page;
            do {
                page = events().listRules(request.build());
                found.addAll(page.rules());
                request.nextToken(page.nextToken());
            } while (!Strings.isNullOrEmpty(page.nextToken()));
            return found;
        });
    }

    public LambdaClient lambda() {
        return client(LambdaClient.class, LambdaClient::builder, "lambda");
    }

    public IamClient iam() {
        return client(IamClient.class, IamClient::builder, "iam");
    }

    /** A profile that has been deleted has no roles. */
    public Reading<List<Role>> rolesOfProfile(String profile) {
        return Reading.listUnless(
                "NoSuchEntity",
                "iam:GetInstanceProfile",
                () -> Reading.required(
                                "InstanceProfile",
                                iam().getInstanceProfile(request -> request.instanceProfileName(profile))
                                        .instanceProfile())
                        .roles());
    }

    public CloudWatchLogsClient logs() {
        return client(
                CloudWatchLogsClient.class, CloudWatchLogsClient::builder, "logs", "cloudwatchlogs", "cloudwatchlog");
    }

    /** The log groups whose names start so. */
    public Reading<List<LogGroup>> logGroups(String prefix) {
        return Reading.of(
                "logs:DescribeLogGroups",
                () ->
                        logs()
                                .describeLogGroupsPaginator(request -> request.logGroupNamePrefix(prefix))
                                .logGroups()
                                .stream()
                                .toList());
    }

    public Beanstalk beanstalk() {
        return new Beanstalk(signIn.clients());
    }

    public QueueMetrics queueMetrics() {
        return new QueueMetrics(signIn.clients());
    }

    public Ec2 ec2() {
        return new Ec2(signIn.clients());
    }

    /** The content of a link that AWS has signed. */
    public InputStream download(URI link) throws IOException {
        SdkHttpRequest get =
                SdkHttpRequest.builder().method(SdkHttpMethod.GET).uri(link).build();
        HttpExecuteResponse response = signIn.clients()
                .http()
                .prepareRequest(HttpExecuteRequest.builder().request(get).build())
                .call();
        return response.responseBody()
                .filter(body -> response.httpResponse().isSuccessful())
                .orElseThrow(() ->
                        new IOException("HTTP " + response.httpResponse().statusCode() + " from " + link.getHost()));
    }

    @Override
    public void close() {
        signIn.clients().http().close();
    }

    private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(
            Class<C> type, Supplier<B> builder, String... names) {
        return type.cast(
                clients.computeIfAbsent(type, absent -> signIn.clients().sdk(builder.get(), names)));
    }
}
