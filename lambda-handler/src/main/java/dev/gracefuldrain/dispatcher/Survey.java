package dev.gracefuldrain.dispatcher;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The facts that a sweep reads for many instances at once, and an event reads only when they are needed. */
record Survey(Supplier<Destination> destination, Supplier<Optional<Activity>> activity, BooleanSupplier dead) {}
