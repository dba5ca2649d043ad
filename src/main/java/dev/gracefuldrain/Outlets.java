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
record Outlets(Output<String> alarmTopic, Queue deadLetters, QueuePolicy deadLetterPolicy, LogGroup scriptLogs) {
    private static final Duration LONGEST_RETENTION = Duration.ofDays(14);

    static Outlets create(Site site) {
        Output<String> topic = site.common()
                .alarmTopic
                .orElseGet(() -> new Topic(
                                site.name("alarms"),
                                TopicArgs.builder()
                                        .name(site.layout().scope() + "-alarms")
                                        .tags(site.tags())
                                        .build(),
                                site.child())
                        .arn());
        Queue queue = new Queue(
                site.name("dead-letters"),
                QueueArgs.builder()
                        .name(site.policies().deadLetterQueue())
                        .messageRetentionSeconds((int) LONGEST_RETENTION.toSeconds())
                        // EventBridge cannot write to a queue under the aws/sqs KMS key.
                        .sqsManagedSseEnabled(true)
                        .tags(site.tags())
                        .build(),
                site.child());
        QueuePolicy policy = new QueuePolicy(
                site.name("dead-letters"),
                QueuePolicyArgs.builder()
                        .queueUrl(queue.url())
                        .policy(site.policies().deadLetters())
                        .build(),
                site.child());
        return new Outlets(
                topic, queue, policy, logGroup(site, "scripts", site.layout().scriptLogGroup()));
    }

    static LogGroup logGroup(Site site, String part, String name) {
        return new LogGroup(
                site.name(part),
                LogGroupArgs.builder()
                        .name(name)
                        .retentionInDays(site.common().logRetentionDays)
                        .tags(site.tags())
                        .build(),
                site.child());
    }
}
