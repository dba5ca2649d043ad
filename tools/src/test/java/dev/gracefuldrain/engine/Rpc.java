package dev.gracefuldrain.engine;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Callable;

/** A unary call's reply. A failure goes to the engine, which prints it. */
final class Rpc {
    private Rpc() {}

    static <T> void answer(StreamObserver<T> caller, Callable<T> reply) {
        try {
            caller.onNext(reply.call());
            caller.onCompleted();
        } catch (Exception | AssertionError e) {
            String why = e instanceof Refusal ? e.getMessage() : Throwables.getStackTraceAsString(e);
            caller.onError(Status.UNKNOWN.withDescription(why).asException());
        }
    }
}
