package dev.gracefuldrain.operations.aws;

import com.google.common.base.Splitter;
import dev.gracefuldrain.codegen.Account;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.spec.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.GetCallerIdentityResponse;

/** Finds the credentials and the region, and proves both with one call, so that a mistake in either is one line. */
record SignIn(Clients clients, Account account, String caller) {
    /** A region that does not exist should not take minutes to say so. */
    private static final Duration FIRST_CALL = Duration.ofSeconds(30);

    static SignIn with(ProviderConfig config, SdkHttpClient http) {
        ProfileFile profiles = config.profiles();
        Optional<String> named = config.text("profile");
        String profile = named.orElseGet(ProfileFileSystemSetting.AWS_PROFILE::getStringValueOrThrow);
        if (named.isPresent() && profiles.profile(profile).isEmpty()) {
            throw new ConfigException(
                    "aws:profile: " + Text.show(profile)
                            + " is not in your AWS config or credentials file: add it with `aws configure`, or correct the name");
        }
        List<AssumeRoleRequest> roles = config.roles();
        Region region = region(config, profiles, profile);
        Clients clients =
                new Clients(config, profiles, profile, region, http, credentials(profiles, profile, named.isPresent()));
        for (AssumeRoleRequest role : roles) {
            clients = assume(clients, role);
        }
        StsClient sts = clients.sdk(StsClient.builder(), "sts");
        Reading<GetCallerIdentityResponse> identity = Reading.of(
                "sts:GetCallerIdentity",
                () -> sts.getCallerIdentity(
                        request -> request.overrideConfiguration(call -> call.apiCallTimeout(FIRST_CALL))));
        GetCallerIdentityResponse caller =
                identity.known().orElseThrow(() -> refused(identity.failure().orElseThrow(), region));
        checkAccount(config, caller.account());
        String partition = Splitter.on(':').splitToList(caller.arn()).get(1);
        return new SignIn(clients, new Account(partition, region.id(), caller.account()), caller.arn());
    }

    private static Region region(ProviderConfig config, ProfileFile profiles, String profile) {
        Optional<String> given = config.text("region");
        String name;
        try {
            name = given.or(SignIn::olderRegionVariable)
                    .orElseGet(() -> DefaultAwsRegionProviderChain.builder()
                            .profileFile(() -> profiles)
                            .profileName(profile)
                            .build()
                            .getRegion()
                            .id());
        } catch (SdkClientException e) {
            throw new ConfigException(
                    "no AWS region is set: add aws:region to the stack file, pass --region, or set AWS_REGION");
        }
        if (!name.matches("[a-z]{2,4}(-[a-z]+)+-\\d+")) {
            throw new ConfigException((given.isPresent() ? "aws:region: " : "the default region ") + Text.show(name)
                    + " is not a region's name: write it like eu-west-1");
        }
        return Region.of(name);
    }

    /** The provider and the AWS CLI read this variable when AWS_REGION is not set, and the SDK for Java does not. */
    private static Optional<String> olderRegionVariable() {
        return Optional.ofNullable(System.getenv("AWS_DEFAULT_REGION"))
                .filter(name -> !name.isEmpty()
                        && SdkSystemSetting.AWS_REGION
                                .getNonDefaultStringValue()
                                .isEmpty());
    }

    /** As in the provider, a profile that the stack names wins over keys in the environment. */
    private static AwsCredentialsProvider credentials(ProfileFile profiles, String profile, boolean named) {
        AwsCredentialsProvider provider = named
                ? ProfileCredentialsProvider.builder()
                        .profileFile(profiles)
                        .profileName(profile)
                        .build()
                : DefaultCredentialsProvider.builder()
                        .profileFile(profiles)
                        .profileName(profile)
                        .build();
        try {
            provider.resolveCredentials();
            return provider;
        } catch (RuntimeException e) {
            // Each kind of profile fails in its own way, and the chain's message is a page long.
            throw new ConfigException(
                    named || profiles.profile(profile).isPresent()
                            ? "the AWS profile " + Text.show(profile)
                                    + " gave no credentials: sign in with `aws sso login`,"
                                    + " or see what `aws sts get-caller-identity` says with that profile"
                            : "no AWS credentials were found: set aws:profile in the stack file, AWS_PROFILE, or"
                                    + " AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
        }
    }

    private static Clients assume(Clients base, AssumeRoleRequest role) {
        AwsCredentialsProvider assumed = StsAssumeRoleCredentialsProvider.builder()
                .stsClient(base.sdk(StsClient.builder(), "sts"))
                .refreshRequest(role)
                .build();
        Reading.of("sts:AssumeRole", assumed::resolveCredentials).failure().ifPresent(failure -> {
            throw failure.denied() || failure.code().equals("ValidationError")
                    ? new ConfigException("aws:" + base.config().roleKey() + ": cannot assume "
                            + Text.show(role.roleArn()) + " (" + failure.detail()
                            + "): check the ARN, the external id and the role's trust policy")
                    : refused(failure, base.region());
        });
        return base.as(assumed);
    }

    private static ConfigException refused(Failure failure, Region region) {
        return new ConfigException(
                failure.unreachable()
                        ? "AWS does not answer in region " + region + " (" + failure.detail()
                                + "): check the region's name, your network and any endpoint setting"
                        : "AWS refused your credentials in region " + region + " (" + failure.detail()
                                + "): sign in again, and check that the region is right and enabled for the account");
    }

    private static void checkAccount(ProviderConfig config, String account) {
        String example = "\"123456789012\"";
        List<String> allowed = config.list("allowedAccountIds", example);
        if (!allowed.isEmpty() && !allowed.contains(account)) {
            throw new ConfigException("aws:allowedAccountIds: your credentials are for account " + account + ", not "
                    + String.join(" or ", allowed) + ": use another profile or role");
        }
        if (config.list("forbiddenAccountIds", example).contains(account)) {
            throw new ConfigException("aws:forbiddenAccountIds: your credentials are for account " + account
                    + ": use another profile or role");
        }
    }
}
