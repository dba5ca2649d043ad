package dev.gracefuldrain.rehearsal.aws;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.autoscaling.AutoScaling;
import dev.gracefuldrain.rehearsal.aws.ec2.Ec2;
import dev.gracefuldrain.rehearsal.aws.events.EventBridge;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Kms;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import dev.gracefuldrain.rehearsal.aws.lambda.Lambda;
import dev.gracefuldrain.rehearsal.aws.messaging.Sns;
import dev.gracefuldrain.rehearsal.aws.messaging.Sqs;
import dev.gracefuldrain.rehearsal.aws.monitoring.CloudWatch;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.ssm.Ssm;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import dev.gracefuldrain.rehearsal.aws.wire.Journal;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import java.net.URI;
import java.time.Duration;

/** One made-up account, served on loopback. It starts empty. */
public final class LocalAws implements AutoCloseable {
    private final Account account;
    private final Iam iam;
    private final Kms kms;
    private final Api api;
    private final Ec2 ec2;
    private final AutoScaling autoScaling;
    private final CloudWatch cloudWatch = new CloudWatch();
    private final Logs logs;
    private final Sns sns;
    private final Sqs sqs;
    private final Ssm ssm;
    private final Lambda lambda;
    private final EventBridge eventBridge;

    private LocalAws(String region) {
        account = new Account(region);
        iam = new Iam(account);
        kms = new Kms(account);
        api = new Api(account, iam);
        ec2 = new Ec2(account, iam, api);
        autoScaling = new AutoScaling(account, ec2, api);
        logs = new Logs(account, kms, cloudWatch);
        sns = new Sns(api, kms);
        sqs = new Sqs(account, kms, cloudWatch);
        ssm = new Ssm(account, ec2, logs, api);
        lambda = new Lambda(account, iam, logs, sqs, cloudWatch, api.endpoint());
        eventBridge = new EventBridge(account, lambda, sqs);
    }

    public static LocalAws start(String region) {
        return new LocalAws(region);
    }

    /** An account that holds this stack, and the groups that were there before it. */
    public static LocalAws start(DeployedStack stack) {
        LocalAws aws = start(stack.region());
        try {
            aws.deploy(stack);
            return aws;
        } catch (RuntimeException e) {
            aws.close();
            throw e;
        }
    }

    /** Adds a stack's resources. Throws {@link DeploymentException} for one that AWS would refuse. */
    public void deploy(DeployedStack stack) {
        new Deployment(this, stack).apply();
    }

    /** For {@code AWS_ENDPOINT_URL}. */
    public URI endpoint() {
        return api.endpoint();
    }

    /** Credentials that may do everything, for a test or an operator's command. */
    public Session operator() {
        return iam.issue(iam.administrator(), "operator", Duration.ofHours(12));
    }

    public Account account() {
        return account;
    }

    public Api api() {
        return api;
    }

    public Journal journal() {
        return api.journal();
    }

    public Faults faults() {
        return api.faults();
    }

    public Iam iam() {
        return iam;
    }

    public Kms kms() {
        return kms;
    }

    public Ec2 ec2() {
        return ec2;
    }

    public AutoScaling autoScaling() {
        return autoScaling;
    }

    public Ssm ssm() {
        return ssm;
    }

    public EventBridge eventBridge() {
        return eventBridge;
    }

    public Lambda lambda() {
        return lambda;
    }

    public Logs logs() {
        return logs;
    }

    public CloudWatch cloudWatch() {
        return cloudWatch;
    }

    public Sns sns() {
        return sns;
    }

    public Sqs sqs() {
        return sqs;
    }

    @Override
    public void close() {
        lambda.close();
        api.close();
        ec2.close();
        account.close();
    }
}
