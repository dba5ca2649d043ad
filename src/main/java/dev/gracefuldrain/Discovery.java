package dev.gracefuldrain;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.gracefuldrain.config.GroupSelector;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A rule that adds to a fleet the groups which match it at each update. Each gets its name as its key. */
public final class Discovery {
    final GroupSelector selector;
    final Consumer<GracefulDrainArgs.Builder> settings;

    /** The kinds of target that a rule can be limited to. */
    public enum Kind {
        /** Beanstalk environments. */
        BEANSTALK,
        /** All other Auto Scaling groups. */
        GROUPS
    }

    private Discovery(Builder builder) {
        selector = new GroupSelector(
                builder.tags, builder.names, builder.exclude, builder.only.map(kind -> kind == Kind.BEANSTALK));
        settings = builder.settings;
    }

    /** Starts a rule, which needs tags or a name. */
    public static Builder builder() {
        return new Builder();
    }

    /** Each method is the key of the same name under {@code discover} in stack config. */
    public static final class Builder {
        private Map<String, String> tags = Map.of();
        private List<String> names = List.of();
        private List<String> exclude = List.of();
        private Optional<Kind> only = Optional.empty();
        private Consumer<GracefulDrainArgs.Builder> settings = unchanged -> {};

        private Builder() {}

        /** Tags that the group must all have. */
        @CanIgnoreReturnValue
        public Builder tags(Map<String, String> tags) {
            this.tags = Map.copyOf(tags);
            return this;
        }

        /** Patterns of names, where {@code *} is any text. A Beanstalk group goes by its environment's name. */
        @CanIgnoreReturnValue
        public Builder name(String... patterns) {
            this.names = List.of(patterns);
            return this;
        }

        /** Patterns of names to leave out. */
        @CanIgnoreReturnValue
        public Builder exclude(String... patterns) {
            this.exclude = List.of(patterns);
            return this;
        }

        /** The one kind of target to add. */
        @CanIgnoreReturnValue
        public Builder only(Kind kind) {
            this.only = Optional.of(kind);
            return this;
        }

        /** Sets the arguments of what this rule finds, over the fleet's defaults. */
        @CanIgnoreReturnValue
        public Builder settings(Consumer<GracefulDrainArgs.Builder> settings) {
            this.settings = settings;
            return this;
        }

        /** The finished rule. */
        public Discovery build() {
            if (tags.isEmpty() && names.isEmpty()) {
                throw new InvalidValueException(
                        "discover", "{}", "has neither tags nor name: give one. To add everything, use name(\"*\")");
            }
            return new Discovery(this);
        }
    }
}
