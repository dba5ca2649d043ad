package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.rehearsal.instance.IsolationUnavailableException;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import picocli.CommandLine.ExitCode;

/** Why a command could not work on a stack, in lines for a person, with the exit status for that. */
record StackFailure(List<String> errors, int status) {

    /** Returns nothing for an exception that is a fault of ours. */
    static Optional<StackFailure> of(Exception failure) {
        List<String> errors = failure instanceof ConfigException config
                ? config.problems()
                : List.of(String.valueOf(failure.getMessage()));
        if (failure instanceof ConfigException
                || failure instanceof InvalidValueException
                || failure instanceof IsolationUnavailableException) {
            return Optional.of(new StackFailure(errors, ExitCode.USAGE));
        }
        return failure instanceof OperationException
                ? Optional.of(new StackFailure(errors, AwsCommand.FOUND_A_PROBLEM))
                : Optional.empty();
    }

    /** Does the work for each stack. Of several, one that fails is handed over, and the others go on. */
    static void forEachStack(
            StackOptions options, Consumer<StackOptions> work, BiConsumer<String, StackFailure> failed) {
        List<StackOptions> stacks = options.forEachStack();
        for (StackOptions one : stacks) {
            try {
                work.accept(one);
            } catch (RuntimeException e) {
                failed.accept(
                        one.givenStack().orElse(""),
                        of(e).filter(known -> stacks.size() > 1).orElseThrow(() -> e));
            }
        }
    }
}
