package dev.gracefuldrain;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Quotas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A fleet's environments, and what they share. */
public final class GracefulDrainFleetArgs {
    final Map<String, GracefulDrainArgs> environments;
    final Consumer<GracefulDrainArgs.Builder> defaults;
    final List<Discovery> rules;
    final Placement placement;
    final CommonArgs common;
    final UnaryOperator<Quotas> quotas;

    private GracefulDrainFleetArgs(Builder builder) {
        defaults = builder.defaults.orElse(unchanged -> {});
        environments = ImmutableSortedMap.copyOf(
                Maps.transformValues(builder.environments, entry -> entry.over(builder.defaults)));
        rules = List.copyOf(builder.rules);
        placement = builder.placement;
        common = builder.common;
        quotas = builder.quotas;
    }

    /** An environment's arguments, which are finished last so that the defaults may be given at any time. */
    private interface Entry {
        GracefulDrainArgs over(Optional<Consumer<GracefulDrainArgs.Builder>> defaults);
    }

    /** Starts an empty fleet. */
    public static Builder builder() {
        return new Builder();
    }

    /** Collects a fleet's arguments. */
    public static final class Builder {
        private final Map<String, Entry> environments = new HashMap<>();
        private final List<Discovery> rules = new ArrayList<>();
        private Optional<Consumer<GracefulDrainArgs.Builder>> defaults = Optional.empty();
        private Placement placement = Placement.PER_ENVIRONMENT;
        private CommonArgs common = CommonArgs.builder().build();
        private UnaryOperator<Quotas> quotas = UnaryOperator.identity();

        private Builder() {}

        /** Adds an environment, in a fleet that has no defaults. The key is its identity, and must be unique in the stack. */
        @CanIgnoreReturnValue
        public Builder environment(String key, GracefulDrainArgs args) {
            return add(key, given -> {
                checkState(
                        given.isEmpty(),
                        "%s: its arguments are finished, so the fleet's defaults cannot apply: add it with environment(key, target, settings)",
                        key);
                return args;
            });
        }

        /** Adds an environment that has the fleet's defaults alone. */
        @CanIgnoreReturnValue
        public Builder environment(String key, Target target) {
            return environment(key, target, unchanged -> {});
        }

        /** Adds an environment with settings of its own, over the fleet's defaults: tags merge, and all else replaces. */
        @CanIgnoreReturnValue
        public Builder environment(String key, Target target, Consumer<GracefulDrainArgs.Builder> settings) {
            return add(key, given -> {
                try {
                    return GracefulDrainArgs.layered(target, given.orElse(unchanged -> {}), settings);
                } catch (InvalidValueException e) {
                    throw new InvalidValueException(key + "." + e.key(), e.value(), e.complaint());
                }
            });
        }

        /** Sets the arguments that every environment starts from, whether it is added or discovered. */
        @CanIgnoreReturnValue
        public Builder defaults(Consumer<GracefulDrainArgs.Builder> defaults) {
            this.defaults = Optional.of(defaults);
            return this;
        }

        /** Adds a rule of discovery. An environment that is added wins over any rule, and an earlier rule over a later. */
        @CanIgnoreReturnValue
        public Builder discover(Discovery rule) {
            rules.add(rule);
            return this;
        }

        /** Where the dispatcher runs. */
        @CanIgnoreReturnValue
        public Builder dispatcher(Placement placement) {
            this.placement = placement;
            return this;
        }

        /** Tags, IAM settings, log retention and the alarm topic. */
        @CanIgnoreReturnValue
        public Builder common(CommonArgs common) {
            this.common = common;
            return this;
        }

        /** Turns the region's default quotas into this account's, where AWS has raised any. */
        @CanIgnoreReturnValue
        public Builder quotas(UnaryOperator<Quotas> raised) {
            this.quotas = raised;
            return this;
        }

        /** The finished arguments. */
        public GracefulDrainFleetArgs build() {
            return new GracefulDrainFleetArgs(this);
        }

        private Builder add(String key, Entry entry) {
            if (environments.putIfAbsent(key, entry) != null) {
                throw new InvalidValueException("environment", key, "is in the fleet already: give each its own key");
            }
            return this;
        }
    }
}
