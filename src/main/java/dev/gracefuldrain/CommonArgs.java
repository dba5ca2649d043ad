package dev.gracefuldrain;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.pulumi.core.Output;
import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.spec.AwsValues;
import java.util.Map;
import java.util.Optional;

/** The settings that apply to every resource of a component or a fleet. */
public final class CommonArgs {
    /** How long logs are kept unless {@link Builder#logRetentionDays} is set. */
    public static final int DEFAULT_LOG_RETENTION_DAYS = 30;

    final Map<String, String> tags;
    final Optional<Output<String>> permissionsBoundary;
    final String rolePath;
    final int logRetentionDays;
    final Optional<Output<String>> alarmTopic;
    final Optional<Output<String>> kmsKey;

    /** Known only for a key that was given as text. */
    private final Optional<String> kmsKeyRegion;

    private CommonArgs(Builder builder) {
        tags = builder.tags;
        permissionsBoundary = builder.permissionsBoundary;
        rolePath = builder.rolePath;
        logRetentionDays = builder.logRetentionDays;
        alarmTopic = builder.alarmTopic;
        kmsKey = builder.kmsKey;
        kmsKeyRegion = builder.kmsKeyRegion;
    }

    /** Otherwise AWS would refuse the key halfway through the update. */
    void requireUsableIn(String region) {
        if (kmsKeyRegion.isPresent() && !kmsKeyRegion.get().equals(region)) {
            throw new RunException("kmsKey: the key is in " + kmsKeyRegion.get() + ", and the stack is in " + region
                    + ": give a key, or a replica, in " + region);
        }
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Each method is the stack config key of the same name. */
    public static final class Builder {
        private Map<String, String> tags = Map.of();
        private Optional<Output<String>> permissionsBoundary = Optional.empty();
        private String rolePath = "/";
        private int logRetentionDays = DEFAULT_LOG_RETENTION_DAYS;
        private Optional<Output<String>> alarmTopic = Optional.empty();
        private Optional<Output<String>> kmsKey = Optional.empty();
        private Optional<String> kmsKeyRegion = Optional.empty();

        private Builder() {}

        /** Tags for every resource that takes them. An environment's own tags win. */
        @CanIgnoreReturnValue
        public Builder tags(Map<String, String> tags) {
            this.tags = AwsValues.tags(tags);
            return this;
        }

        /** The ARN of the boundary policy for each dispatcher's role. */
        @CanIgnoreReturnValue
        public Builder permissionsBoundary(String arn) {
            return permissionsBoundary(Output.of(AwsValues.permissionsBoundary(arn)));
        }

        /** The ARN of the boundary policy for each dispatcher's role. */
        @CanIgnoreReturnValue
        public Builder permissionsBoundary(Output<String> arn) {
            this.permissionsBoundary = Optional.of(arn);
            return this;
        }

        /** The IAM path of roles and managed policies. */
        @CanIgnoreReturnValue
        public Builder rolePath(String path) {
            this.rolePath = AwsValues.rolePath(path);
            return this;
        }

        /** How long the dispatcher's and the script's logs are kept. */
        @CanIgnoreReturnValue
        public Builder logRetentionDays(int days) {
            this.logRetentionDays = AwsValues.logRetentionDays(days);
            return this;
        }

        /** The ARN of the SNS topic for alarms. Without it, one is created. */
        @CanIgnoreReturnValue
        public Builder alarmTopic(String arn) {
            return alarmTopic(Output.of(AwsValues.alarmTopic(arn)));
        }

        /** The ARN of the SNS topic for alarms. Without it, one is created. */
        @CanIgnoreReturnValue
        public Builder alarmTopic(Output<String> arn) {
            this.alarmTopic = Optional.of(arn);
            return this;
        }

        /** The ARN of a KMS key for the topic, the queue and the log groups. Its policy must let their services in. */
        @CanIgnoreReturnValue
        public Builder kmsKey(String arn) {
            kmsKey(Output.of(AwsValues.kmsKey(arn)));
            this.kmsKeyRegion = Optional.of(Splitter.on(':').splitToList(arn).get(3));
            return this;
        }

        /** The ARN of a KMS key for the topic, the queue and the log groups. Its policy must let their services in. */
        @CanIgnoreReturnValue
        public Builder kmsKey(Output<String> arn) {
            this.kmsKey = Optional.of(arn);
            this.kmsKeyRegion = Optional.empty();
            return this;
        }

        /** The finished arguments. */
        public CommonArgs build() {
            return new CommonArgs(this);
        }
    }
}
