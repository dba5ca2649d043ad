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
                .orElseGet(() -> new Topic(
                                context.name("alarms"),
                                TopicArgs.builder()
                                        .name(context.layout().scope() + "-alarms")
                                        .tags(context.tags())
                                        .build(),
                                context.child())
                        .arn());
        Queue queue = new Queue(
                context.name("dead-letters"),
                QueueArgs.builder()
                        .name(context.policies().deadLetterQueue())
                        .messageRetentionSeconds((int) LONGEST_RETENTION.toSeconds())
                        // EventBridge cannot write to a queue under the aws/sqs KMS key.
                        .sqsManagedSseEnabled(true)
                        .tags(context.tags())
                        .build(),
                context.child());
        QueuePolicy policy = new QueuePolicy(
                context.name("dead-letters"),
                QueuePolicyArgs.builder()
                        .queueUrl(queue.url())
                        .policy(context.policies().deadLetters())
                        .build(),
                context.child());
        return new MonitoringResources(
                topic,
                queue,
                policy,
                logGroup(context, "scripts", context.layout().scriptLogGroup()));
    }

    static LogGroup logGroup(ResourceContext context, String part, String name) {
        return new LogGroup(
                context.name(part),
                LogGroupArgs.builder()
                        .name(name)
                        .retentionInDays(context.common().logRetentionDays)
                        .tags(context.tags())
                        .build(),
                context.child());
    }
}
