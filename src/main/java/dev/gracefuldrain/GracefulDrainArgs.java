package dev.gracefuldrain;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.pulumi.aws.iam.Role;
import com.pulumi.core.Output;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.spec.AlarmTags;
import dev.gracefuldrain.spec.AwsValues;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.LifecycleActionResult;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One environment: its group, and how its instances drain. Only the target has no default. */
public final class GracefulDrainArgs {
    final Target target;
    final DrainSpec spec;
    final Optional<Output<List<String>>> afterOutput;
    final Optional<InstanceRole> role;
    final Mode mode;
    final OnMissing onMissing;
    final Map<String, String> tags;
    final Optional<String> renamedFrom;
    final Optional<AlarmTopic> alarmTopic;
    final List<String> alarmTags;
    final boolean scriptLogs;
    final boolean allowQuiet;
    final List<String> accept;
    final boolean secret;

    /** The key is known at preview even when the name is not, so that environments can be merged by role. */
    record InstanceRole(String key, Output<String> name) {
        /** A role that was given as an output has no key until {@link AwaitedInputs} has its name. */
        boolean awaitsKey() {
            return key.isEmpty();
        }
    }

    /** The text is there when the ARN was not given as an output, so that a policy's size is known at preview. */
    record AlarmTopic(Output<String> arn, Optional<String> text) {}

    private GracefulDrainArgs(Builder builder) {
        target = builder.target;
        spec = builder.spec.orElseGet(builder::specFromParts);
        afterOutput = builder.afterOutput;
        role = builder.role;
        mode = builder.mode;
        onMissing = builder.onMissing;
        tags = builder.tags;
        renamedFrom = builder.renamedFrom;
        alarmTopic = builder.alarmTopic;
        alarmTags = builder.alarmTags;
        scriptLogs = builder.scriptLogs;
        allowQuiet = builder.allowQuiet;
        accept = builder.accept;
        secret = builder.secret;
    }

    /** A copy with what {@link AwaitedInputs} has learned. */
    GracefulDrainArgs(GracefulDrainArgs given, DrainSpec spec, Optional<InstanceRole> role) {
        this.spec = spec;
        this.role = role;
        target = given.target;
        afterOutput = given.afterOutput;
        mode = given.mode;
        onMissing = given.onMissing;
        tags = given.tags;
        renamedFrom = given.renamedFrom;
        alarmTopic = given.alarmTopic;
        alarmTags = given.alarmTags;
        scriptLogs = given.scriptLogs;
        allowQuiet = given.allowQuiet;
        accept = given.accept;
        secret = given.secret;
    }

    /** Applies an environment's own settings over a fleet's defaults: tags merge, and all else replaces. */
    static GracefulDrainArgs layered(Target target, Consumer<Builder> defaults, Consumer<Builder> own) {
        Builder builder = builder(target);
        defaults.accept(builder);
        Map<String, String> tags = new HashMap<>(builder.tags);
        own.accept(builder);
        tags.putAll(builder.tags);
        return builder.tags(tags).build();
    }

    /** Starts the arguments for this group. */
    public static Builder builder(Target target) {
        return new Builder(target, Optional.empty());
    }

    /** Starts the arguments for this group with a finished spec, in place of the builder's steps and time limits. */
    public static Builder builder(Target target, DrainSpec spec) {
        return new Builder(target, Optional.of(spec));
    }

    /** Each method is the stack config key of the same name. */
    public static final class Builder {
        private final Target target;
        private final Optional<DrainSpec> spec;
        private List<DrainStep> steps = List.of(DrainStep.auto());
        private List<String> ignore = List.of();
        private List<String> after = List.of();
        private Optional<Output<List<String>>> afterOutput = Optional.empty();
        private Duration timeout = Timing.DEFAULT_TIMEOUT;
        private Duration afterTimeout = Timing.DEFAULT_AFTER_TIMEOUT;
        private Optional<Duration> heartbeatTimeout = Optional.empty();
        private LifecycleActionResult result = LifecycleActionResult.CONTINUE;
        private boolean spot;
        private Optional<InstanceRole> role = Optional.empty();
        private Mode mode = Mode.ENFORCE;
        private OnMissing onMissing = OnMissing.FAIL;
        private Map<String, String> tags = Map.of();
        private Optional<String> renamedFrom = Optional.empty();
        private Optional<AlarmTopic> alarmTopic = Optional.empty();
        private List<String> alarmTags = List.of();
        private boolean scriptLogs = true;
        private boolean allowQuiet;
        private List<String> accept = List.of();
        private boolean secret;

        private Builder(Target target, Optional<DrainSpec> spec) {
            this.target = target;
            this.spec = spec;
        }

        /** What to drain, in place of {@link DrainStep#auto}. */
        @CanIgnoreReturnValue
        public Builder steps(DrainStep... steps) {
            return steps(List.of(steps));
        }

        /** What to drain, in place of {@link DrainStep#auto}. */
        @CanIgnoreReturnValue
        public Builder steps(List<DrainStep> steps) {
            requireNoSpec("steps");
            this.steps = List.copyOf(steps);
            return this;
        }

        /** Extended regexes for the command lines, units and containers that are neither drained nor missed. */
        @CanIgnoreReturnValue
        public Builder ignore(String... regexes) {
            return ignore(List.of(regexes));
        }

        /** Extended regexes for the command lines, units and containers that are neither drained nor missed. */
        @CanIgnoreReturnValue
        public Builder ignore(List<String> regexes) {
            requireNoSpec("ignore");
            this.ignore = List.copyOf(regexes);
            return this;
        }

        /** The longest wait for work. */
        @CanIgnoreReturnValue
        public Builder timeout(Duration timeout) {
            requireNoSpec("timeout");
            this.timeout = timeout;
            return this;
        }

        /** The hook's heartbeat timeout, which otherwise follows from {@link #timeout}. */
        @CanIgnoreReturnValue
        public Builder heartbeatTimeout(Duration heartbeatTimeout) {
            requireNoSpec("heartbeatTimeout");
            this.heartbeatTimeout = Optional.of(heartbeatTimeout);
            return this;
        }

        /** Shell lines that run once the work has ended. */
        @CanIgnoreReturnValue
        public Builder after(List<String> lines) {
            requireNoSpec("after");
            this.after = List.copyOf(lines);
            this.afterOutput = Optional.empty();
            return this;
        }

        /** Shell lines that run once the work has ended. */
        @CanIgnoreReturnValue
        public Builder after(String... lines) {
            return after(List.of(lines));
        }

        /** Shell lines that name other resources. The component's constructor waits for them. */
        @SafeVarargs
        @CanIgnoreReturnValue
        public final Builder after(Output<String> first, Output<String>... more) {
            List<Output<String>> lines = new ArrayList<>(List.of(first));
            for (Output<String> line : more) {
                lines.add(line);
            }
            return after(Output.all(lines));
        }

        /** Shell lines that name other resources. They replace those of a finished spec, under its limit for them. */
        @CanIgnoreReturnValue
        public Builder after(Output<List<String>> lines) {
            this.after = AwaitedInputs.UNKNOWN_LINES;
            this.afterOutput = Optional.of(lines);
            return this;
        }

        /** The limit on all {@link #after} lines together. */
        @CanIgnoreReturnValue
        public Builder afterTimeout(Duration afterTimeout) {
            requireNoSpec("afterTimeout");
            this.afterTimeout = afterTimeout;
            return this;
        }

        /** How the lifecycle action is completed. */
        @CanIgnoreReturnValue
        public Builder lifecycleActionResult(LifecycleActionResult result) {
            requireNoSpec("lifecycleActionResult");
            this.result = result;
            return this;
        }

        /** Whether to drain from a spot instance's two-minute warning too. */
        @CanIgnoreReturnValue
        public Builder drainOnSpotInterruption(boolean spot) {
            requireNoSpec("drainOnSpotInterruption");
            this.spot = spot;
            return this;
        }

        /** Whether the script's output goes to CloudWatch Logs. Turn it off where instances have no route there. */
        @CanIgnoreReturnValue
        public Builder scriptLogs(boolean scriptLogs) {
            this.scriptLogs = scriptLogs;
            return this;
        }

        /** Whether to deploy the document with which an operator can quiet the workers of instances in service. */
        @CanIgnoreReturnValue
        public Builder allowQuiet(boolean allowQuiet) {
            this.allowQuiet = allowQuiet;
            return this;
        }

        /** The names of {@code doctor}'s findings that the team has accepted. */
        @CanIgnoreReturnValue
        public Builder accept(String... names) {
            return accept(List.of(names));
        }

        /** The names of {@code doctor}'s findings that the team has accepted. */
        @CanIgnoreReturnValue
        public Builder accept(List<String> names) {
            this.accept = names.stream()
                    .map(name -> Check.findingName("accept", name))
                    .toList();
            return this;
        }

        /** The instances' existing role, which is given what they need. */
        @CanIgnoreReturnValue
        public Builder attachPolicyToRole(String name) {
            this.role = Optional.of(new InstanceRole(AwsValues.roleName(name), Output.of(name)));
            return this;
        }

        /** The instances' role, where this program makes it. */
        @CanIgnoreReturnValue
        public Builder attachPolicyToRole(Role role) {
            this.role = Optional.of(new InstanceRole(role.pulumiResourceName(), role.name()));
            return this;
        }

        /** The name of the instances' role, from another resource or stack. The component's constructor waits for it. */
        @CanIgnoreReturnValue
        public Builder attachPolicyToRole(Output<String> name) {
            this.role = Optional.of(new InstanceRole("", name));
            return this;
        }

        /** Takes back the role that a fleet's defaults give, as {@code attachPolicyToRole: false} does. */
        @CanIgnoreReturnValue
        public Builder attachPolicyToNoRole() {
            this.role = Optional.empty();
            return this;
        }

        /** How much to deploy. */
        @CanIgnoreReturnValue
        public Builder mode(Mode mode) {
            this.mode = mode;
            return this;
        }

        /** What to do when a target that is given as plain text is not found. */
        @CanIgnoreReturnValue
        public Builder onMissing(OnMissing onMissing) {
            this.onMissing = onMissing;
            return this;
        }

        /** Tags for this environment's own resources. */
        @CanIgnoreReturnValue
        public Builder tags(Map<String, String> tags) {
            this.tags = AwsValues.tags(tags);
            return this;
        }

        /** The ARN of the SNS topic for this environment's alerts. CloudWatch's alarms stay on the stack's topic. */
        @CanIgnoreReturnValue
        public Builder alarmTopic(String arn) {
            this.alarmTopic = Optional.of(new AlarmTopic(Output.of(AwsValues.alarmTopic(arn)), Optional.of(arn)));
            return this;
        }

        /** The same, for a topic that comes from another resource or stack. */
        @CanIgnoreReturnValue
        public Builder alarmTopic(Output<String> arn) {
            this.alarmTopic = Optional.of(new AlarmTopic(arn, Optional.empty()));
            return this;
        }

        /** The keys of up to 7 tags that go with each alert as SNS message attributes. */
        @CanIgnoreReturnValue
        public Builder alarmTags(String... keys) {
            return alarmTags(List.of(keys));
        }

        /** The keys of up to 7 tags that go with each alert as SNS message attributes. */
        @CanIgnoreReturnValue
        public Builder alarmTags(List<String> keys) {
            this.alarmTags = AlarmTags.keys(keys);
            return this;
        }

        /** The name or key that this environment was first deployed under. Its resources and hook stay as they are. */
        @CanIgnoreReturnValue
        public Builder renamedFrom(String firstKey) {
            this.renamedFrom = Optional.of(firstKey);
            return this;
        }

        /** Keeps the script out of Pulumi's diffs and its state's plain text. SSM still holds it in the clear. */
        @CanIgnoreReturnValue
        public Builder secret(boolean secret) {
            this.secret = secret;
            return this;
        }

        /** Checks that the time limits fit together. */
        public GracefulDrainArgs build() {
            return new GracefulDrainArgs(this);
        }

        private DrainSpec specFromParts() {
            Timing timing = Timing.of(timeout, heartbeatTimeout, after.isEmpty() ? Duration.ZERO : afterTimeout);
            return new DrainSpec(steps, after, timing, result, spot, ignore);
        }

        private void requireNoSpec(String key) {
            checkState(spec.isEmpty(), "%s: this builder was given a DrainSpec, so set it there", key);
        }
    }
}
