package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Empty;
import io.grpc.stub.StreamObserver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import pulumirpc.Language.GetRequiredPluginsRequest;
import pulumirpc.Language.GetRequiredPluginsResponse;
import pulumirpc.Language.RunRequest;
import pulumirpc.Language.RunResponse;
import pulumirpc.LanguageRuntimeGrpc;
import pulumirpc.Plugin.PluginDependency;
import pulumirpc.Plugin.PluginInfo;

/** Stands in for pulumi-language-java: it hands the engine's request to the program as variables. */
final class LanguageHost extends LanguageRuntimeGrpc.LanguageRuntimeImplBase {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Launcher launcher;
    private final Path engineAddress;

    /** The plugin's script writes the engine's address, its last argument, to that file. */
    LanguageHost(Launcher launcher, Path engineAddress) {
        this.launcher = launcher;
        this.engineAddress = engineAddress;
    }

    @Override
    public void getPluginInfo(Empty request, StreamObserver<PluginInfo> caller) {
        Rpc.answer(caller, PluginInfo::getDefaultInstance);
    }

    @Override
    @SuppressWarnings("deprecation") // Its successor is newer than some CLIs, and all fall back on this.
    public void getRequiredPlugins(
            GetRequiredPluginsRequest request, StreamObserver<GetRequiredPluginsResponse> caller) {
        Rpc.answer(caller, () -> {
            GetRequiredPluginsResponse.Builder needed = GetRequiredPluginsResponse.newBuilder();
            launcher.plugins(Path.of(request.getInfo().getProgramDirectory()))
                    .forEach((name, version) -> needed.addPlugins(PluginDependency.newBuilder()
                            .setKind("resource")
                            .setName(name)
                            .setVersion(version)));
            return needed.build();
        });
    }

    /** Like the real host, it shows what the program printed only when that fails. */
    @Override
    public void run(RunRequest request, StreamObserver<RunResponse> caller) {
        Rpc.answer(caller, () -> {
            Run run = launcher.run(
                    Path.of(request.getInfo().getProgramDirectory()),
                    Map.of(
                            "PULUMI_MONITOR", request.getMonitorAddress(),
                            "PULUMI_ENGINE", Files.readString(engineAddress),
                            "PULUMI_ORGANIZATION", request.getOrganization(),
                            "PULUMI_PROJECT", request.getProject(),
                            "PULUMI_STACK", request.getStack(),
                            "PULUMI_DRY_RUN", String.valueOf(request.getDryRun()),
                            "PULUMI_PARALLEL", String.valueOf(request.getParallel()),
                            "PULUMI_CONFIG", JSON.writeValueAsString(request.getConfigMap()),
                            "PULUMI_CONFIG_SECRET_KEYS", JSON.writeValueAsString(request.getConfigSecretKeysList())));
            return RunResponse.newBuilder()
                    .setError(run.status() == 0 ? "" : "exit status " + run.status() + "\n" + run.text())
                    .build();
        });
    }
}
