package dev.gracefuldrain.operations.aws;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;

/** An answer from AWS, or why there is none. It keeps "could not look" apart from "looked, and it is not there". */
public sealed interface Reading<T> {
    record Known<T>(T value) implements Reading<T> {}

    record Unknown<T>(Failure cause) implements Reading<T> {}

    /** Makes a call, which needs this IAM action. */
    static <T> Reading<T> of(String action, Supplier<T> call) {
        try {
            return new Known<>(call.get());
        } catch (SdkException e) {
            return new Unknown<>(new Failure(action, e));
        }
    }

    /** Empty where AWS answers with this error code. */
    static <T> Reading<Optional<T>> unless(String absentCode, String action, Supplier<T> call) {
        Reading<Optional<T>> reading = of(action, () -> Optional.of(call.get()));
        return reading.failure()
                        .filter(failure -> failure.code().equals(absentCode))
                        .isPresent()
                ? new Known<>(Optional.empty())
                : reading;
    }

    /** An empty list where AWS answers with this error code. */
    static <T> Reading<List<T>> listUnless(String absentCode, String action, Supplier<List<T>> call) {
        return unless(absentCode, action, call).map(found -> found.orElse(List.of()));
    }

    /** For use inside a call: an answer that lacks this part counts as a failure of the call. */
    @CanIgnoreReturnValue
    static <T> T required(String part, @Nullable T value) {
        if (value == null) {
            throw SdkClientException.create("the answer has no " + part);
        }
        return value;
    }

    default Optional<T> known() {
        return this instanceof Known<T> known ? Optional.of(known.value()) : Optional.empty();
    }

    default Optional<Failure> failure() {
        return this instanceof Unknown<T> unknown ? Optional.of(unknown.cause()) : Optional.empty();
    }

    default <R> Reading<R> then(Function<T, Reading<R>> next) {
        return this instanceof Known<T> known
                ? next.apply(known.value())
                : new Unknown<>(failure().orElseThrow());
    }

    default <R> Reading<R> map(Function<T, R> change) {
        return then(value -> new Known<>(change.apply(value)));
    }

    /** The value, or nothing once the failure has been handed over. */
    default Optional<T> orReport(Consumer<Failure> report) {
        failure().ifPresent(report);
        return known();
    }

    /** For an answer that the command cannot do without. */
    default T require() {
        return known().orElseThrow(
                        () -> new OperationException(failure().orElseThrow().toString()));
    }
}
