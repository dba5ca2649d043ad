package dev.gracefuldrain.provider;

import com.google.common.base.Throwables;
import com.google.protobuf.Empty;
import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.spec.InvalidValueException;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.Objects;
import java.util.function.Supplier;
import pulumirpc.Plugin.PluginInfo;
import pulumirpc.Provider.ConfigureRequest;
import pulumirpc.Provider.ConfigureResponse;
import pulumirpc.Provider.ConstructRequest;
import pulumirpc.Provider.ConstructResponse;
import pulumirpc.Provider.GetSchemaRequest;
import pulumirpc.Provider.GetSchemaResponse;
import pulumirpc.ResourceProviderGrpc;

/** The engine's calls. The SDK's own host is not used, since it drops the dependencies of inputs and misspelt keys. */
final class ProviderService extends ResourceProviderGrpc.ResourceProviderImplBase {
    private final String engine;

    ProviderService(String engine) {
        this.engine = engine;
    }

    @Override
    public void getPluginInfo(Empty request, StreamObserver<PluginInfo> caller) {
        answer(caller, () -> PluginInfo.newBuilder().setVersion(Schema.VERSION).build());
    }

    @Override
    public void getSchema(GetSchemaRequest request, StreamObserver<GetSchemaResponse> caller) {
        answer(
                caller,
                () -> GetSchemaResponse.newBuilder()
                        .setSchema(Schema.json().toString())
                        .build());
    }

    /** With outputs accepted, each value arrives with its own dependencies, so a hook depends on its own group alone. */
    @Override
    public void configure(ConfigureRequest request, StreamObserver<ConfigureResponse> caller) {
        answer(
                caller,
                () -> ConfigureResponse.newBuilder()
                        .setAcceptSecrets(true)
                        .setAcceptOutputs(true)
                        .setSupportsPreview(true)
                        .build());
    }

    @Override
    public void construct(ConstructRequest request, StreamObserver<ConstructResponse> caller) {
        answer(caller, () -> Construction.run(engine, request));
    }

    @Override
    public void cancel(Empty request, StreamObserver<Empty> caller) {
        answer(caller, Empty::getDefaultInstance);
    }

    private static <T> void answer(StreamObserver<T> caller, Supplier<T> reply) {
        try {
            caller.onNext(reply.get());
            caller.onCompleted();
        } catch (RuntimeException e) {
            caller.onError(Status.UNKNOWN.withDescription(message(e)).asException());
        }
    }

    private static String message(RuntimeException failure) {
        return Throwables.getCausalChain(failure).stream()
                .filter(cause -> cause instanceof ConfigException
                        || cause instanceof RunException
                        || cause instanceof InvalidValueException)
                .findFirst()
                .map(Throwable::getMessage)
                .orElseGet(() -> {
                    Throwable root = Throwables.getRootCause(failure);
                    return Objects.requireNonNullElse(root.getMessage(), root.toString());
                });
    }
}
