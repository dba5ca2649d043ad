package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.ScalingActivity;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The facts about a held instance that a sweep reads for many at once, and an event reads only when they are needed.
 *
 * @param listed commands that were listed a moment ago for another purpose, which may save a call
 * @param search lists the instance's commands afresh
 * @param ended a run whose end is known, whatever a stale read says
 * @param undated leaves out the commands of earlier holds when no scaling activity shows when this one began
 */
record LazyFacts(
        Supplier<Destination> destination,
        Supplier<Optional<ScalingActivity>> activity,
        BooleanSupplier dead,
        Optional<CommandSearch.Found> listed,
        Supplier<CommandSearch.Found> search,
        Optional<CommandRun> ended,
        UnaryOperator<List<ListedCommand>> undated) {}
