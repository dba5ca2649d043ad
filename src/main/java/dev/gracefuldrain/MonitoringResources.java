package dev.gracefuldrain;

import com.pulumi.aws.cloudwatch.LogGroup;
import com.pulumi.aws.cloudwatch.LogGroupArgs;
import com.pulumi.aws.sns.Topic;
import com.pulumi.aws.sns.TopicArgs;
import com.pulumi.aws.sqs.Queue;
import com.pulumi.aws.sqs.QueueArgs;
import com.pulumi.aws.sqs.QueuePolicy;
import com.pulumi.aws.sqs.QueuePolicyArgs;
import com.pulumi.core.Output;
import java.time.Duration;

/** Where alarms, undelivered events and the scripts' output go. */
record MonitoringResources(
        Output<String> alarmTopic, Queue deadLetters, QueuePolicy deadLetterPolicy, LogGroup scriptLogs) {
    private static final Duration LONGEST_RETENTION = Duration.ofDays(14);

    static MonitoringResources create(ResourceContext context) {
        Output<String> topic = context.common()
                .alarmTopic
                .map(given -> given.applyValue(
                        arn -> CommonArgs.requireIn(context.account().region(), "alarmTopic", arn)))
                .orElseGet(() -> topic(context).arn());
        Queue queue = queue(context);
        QueuePolicy policy = new QueuePolicy(
                context.name("dead-letters"),
                QueuePolicyArgs.builder()
                        .queueUrl(queue.url())
                        .policy(context.resourcePolicies().deadLetters())
                        .build(),
                context.child());
        return new MonitoringResources(
                topic,
                queue,
                policy,
                logGroup(context, "scripts", context.layout().scriptLogGroup()));
    }

    static LogGroup logGroup(ResourceContext context, String part, String name) {
        LogGroupArgs.Builder args = LogGroupArgs.builder()
                .name(name)
                .retentionInDays(context.common().logRetentionDays)
                .tags(context.tags());
        context.common().kmsKey.ifPresent(args::kmsKeyId);
        return new LogGroup(context.name(part), args.build(), context.child());
    }

    private static Topic topic(ResourceContext context) {
        TopicArgs.Builder args =
                TopicArgs.builder().name(context.layout().scope() + "-alarms").tags(context.tags());
        context.common().kmsKey.ifPresent(args::kmsMasterKeyId);
        return new Topic(context.name("alarms"), args.build(), context.child());
    }

    private static Queue queue(ResourceContext context) {
        QueueArgs.Builder args = QueueArgs.builder()
                .name(context.layout().deadLetterQueue())
                .messageRetentionSeconds((int) LONGEST_RETENTION.toSeconds())
                .tags(context.tags());
        // EventBridge cannot write to a queue under the aws/sqs KMS key, so the default is SQS's own encryption.
        context.common().kmsKey.ifPresentOrElse(args::kmsMasterKeyId, () -> args.sqsManagedSseEnabled(true));
        return new Queue(context.name("dead-letters"), args.build(), context.child());
    }
}
