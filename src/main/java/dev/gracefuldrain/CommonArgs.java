package dev.gracefuldrain;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.pulumi.core.Output;
import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.spec.AwsValues;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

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

    /** The ARNs that were given as text and must be in the stack's region, by their keys. */
    private final Map<String, String> regionalArns;

    private CommonArgs(Builder builder) {
        tags = builder.tags;
        permissionsBoundary = builder.permissionsBoundary;
        rolePath = builder.rolePath;
        logRetentionDays = builder.logRetentionDays;
        alarmTopic = builder.alarmTopic;
        kmsKey = builder.kmsKey;
        regionalArns = new TreeMap<>(builder.regionalArns);
    }

    /** Otherwise AWS would refuse the key, or an alarm with that topic, halfway through the update. */
    void requireUsableIn(String region) {
        regionalArns.forEach((key, arn) -> requireIn(region, key, arn));
    }

    /** A placeholder for a value that is secret or not known yet has no real region, and passes. */
    @CanIgnoreReturnValue
    static String requireIn(String region, String key, String arn) {
        String own = Splitter.on(':').splitToStream(arn).skip(3).findFirst().orElse("");
        if (own.matches(".*-\\d+") && !own.equals(region)) {
            throw new RunException(
                    key + ": it is in " + own + ", and the stack is in " + region + ": give one that is in " + region);
        }
        return arn;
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
        private final Map<String, String> regionalArns = new TreeMap<>();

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
            alarmTopic(Output.of(AwsValues.alarmTopic(arn)));
            regionalArns.put("alarmTopic", arn);
            return this;
        }

        /** The ARN of the SNS topic for alarms. Without it, one is created. */
        @CanIgnoreReturnValue
        public Builder alarmTopic(Output<String> arn) {
            this.alarmTopic = Optional.of(arn);
            regionalArns.remove("alarmTopic");
            return this;
        }

        /** The ARN of a KMS key for the topic, the queue and the log groups. Its policy must let their services in. */
        @CanIgnoreReturnValue
        public Builder kmsKey(String arn) {
            kmsKey(Output.of(AwsValues.kmsKey(arn)));
            regionalArns.put("kmsKey", arn);
            return this;
        }

        /** The ARN of a KMS key for the topic, the queue and the log groups. Its policy must let their services in. */
        @CanIgnoreReturnValue
        public Builder kmsKey(Output<String> arn) {
            this.kmsKey = Optional.of(arn);
            regionalArns.remove("kmsKey");
            return this;
        }

        /** The finished arguments. */
        public CommonArgs build() {
            return new CommonArgs(this);
        }
    }
}
