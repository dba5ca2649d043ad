package dev.gracefuldrain;

import com.google.common.collect.ImmutableSortedMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Quotas;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A fleet's environments, and what they share. */
public final class GracefulDrainFleetArgs {
    final Map<String, GracefulDrainArgs> environments;
    final Placement placement;
    final CommonArgs common;
    final UnaryOperator<Quotas> quotas;

    private GracefulDrainFleetArgs(Builder builder) {
        environments = ImmutableSortedMap.copyOf(builder.environments);
        placement = builder.placement;
        common = builder.common;
        quotas = builder.quotas;
    }

    /** Starts an empty fleet. */
    public static Builder builder() {
        return new Builder();
    }

    /** Collects a fleet's arguments. */
    public static final class Builder {
        private final Map<String, GracefulDrainArgs> environments = new HashMap<>();
        private Placement placement = Placement.PER_ENVIRONMENT;
        private CommonArgs common = CommonArgs.builder().build();
        private UnaryOperator<Quotas> quotas = UnaryOperator.identity();

        private Builder() {}

        /** Adds an environment. The key is its identity, and must be unique in the stack. */
        @CanIgnoreReturnValue
        public Builder environment(String key, GracefulDrainArgs args) {
            if (environments.putIfAbsent(key, args) != null) {
                throw new InvalidValueException("environment", key, "is in the fleet already: give each its own key");
            }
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
    }
}
