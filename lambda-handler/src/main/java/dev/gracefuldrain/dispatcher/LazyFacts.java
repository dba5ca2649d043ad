package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ScalingActivity;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The facts that a sweep reads for many instances at once, and an event reads only when they are needed. */
record LazyFacts(
        Supplier<Destination> destination, Supplier<Optional<ScalingActivity>> activity, BooleanSupplier dead) {}
