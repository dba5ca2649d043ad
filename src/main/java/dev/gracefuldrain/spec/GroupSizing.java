package dev.gracefuldrain.spec;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * The size of a group that the stack creates.
 *
 * @param desiredCapacity used once, when the group is created
 */
public record GroupSizing(int minSize, int maxSize, OptionalInt desiredCapacity, Optional<Backlog> scaleOn) {
    public GroupSizing {
        if (minSize < 0) {
            throw new InvalidValueException("minSize", Integer.toString(minSize), "is negative: use 0 or more");
        }
        if (maxSize < minSize) {
            throw new InvalidValueException("maxSize", Integer.toString(maxSize), "is below minSize: raise it");
        }
        int desired = desiredCapacity.orElse(minSize);
        if (desired < minSize || desired > maxSize) {
            throw new InvalidValueException(
                    "desiredCapacity", Integer.toString(desired), "is out of range: use minSize to maxSize");
        }
    }

    public static GroupSizing between(int minSize, int maxSize) {
        return new GroupSizing(minSize, maxSize, OptionalInt.empty(), Optional.empty());
    }

    /** Returns a copy of this sizing, with alarms that add and remove instances. */
    public GroupSizing scaledOn(Backlog backlog) {
        return new GroupSizing(minSize, maxSize, desiredCapacity, Optional.of(backlog));
    }
}
