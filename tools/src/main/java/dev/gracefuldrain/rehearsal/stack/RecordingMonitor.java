package dev.gracefuldrain.rehearsal.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.pulumi.Log;
import com.pulumi.resources.Resource;
import com.pulumi.test.EmptyMocks;
import com.pulumi.test.internal.MockMonitor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import pulumirpc.Resource.RegisterResourceOutputsRequest;
import pulumirpc.Resource.RegisterResourceRequest;
import pulumirpc.Resource.RegisterResourceResponse;
import pulumirpc.Resource.ResourceInvokeRequest;
import pulumirpc.Resource.ResourceInvokeResponse;

/** Pulumi's mock monitor, which here also keeps parents and dependencies, and refuses a name that is used twice. */
final class RecordingMonitor extends MockMonitor {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String STACK = "pulumi:pulumi:Stack";

    private final MadeUpAccount account;
    private final Map<String, RegisteredResource> registered = new ConcurrentHashMap<>();
    private volatile JsonNode stackOutputs = JSON.createObjectNode();

    RecordingMonitor(MadeUpAccount account) {
        super(new EmptyMocks(), Log.ignore());
        this.account = account;
    }

    @Override
    public CompletableFuture<ResourceInvokeResponse> invokeAsync(ResourceInvokeRequest request) {
        JsonNode result = JSON.valueToTree(account.invoke(request.getTok(), Wire.json(request.getArgs())));
        return CompletableFuture.completedFuture(ResourceInvokeResponse.newBuilder()
                .setReturn(Wire.struct(result))
                .build());
    }

    @Override
    public CompletableFuture<RegisterResourceResponse> registerResourceAsync(
            Resource resource, RegisterResourceRequest request) {
        JsonNode inputs = Wire.json(request.getObject());
        JsonNode outputs = request.getCustom() ? account.outputs(request.getType(), inputs) : inputs;
        RegisteredResource made = new RegisteredResource(
                request.getType(),
                request.getName(),
                inputs,
                outputs,
                request.getParent().contains(STACK) ? "" : key(request.getParent()),
                request.getDependenciesList().stream()
                        .map(RecordingMonitor::key)
                        .sorted()
                        .toList());
        if (!made.type().equals(STACK) && registered.putIfAbsent(made.key(), made) != null) {
            throw new IllegalStateException("Duplicate resource " + made.key());
        }
        return CompletableFuture.completedFuture(RegisterResourceResponse.newBuilder()
                .setUrn("urn:pulumi:stack::project::" + made.key())
                .setId(outputs.path("id").asText())
                .setObject(Wire.state(request.getObject(), outputs))
                .build());
    }

    @Override
    public CompletableFuture<Void> registerResourceOutputsAsync(RegisterResourceOutputsRequest request) {
        if (request.getUrn().contains(STACK)) {
            stackOutputs = Wire.json(request.getOutputs());
        }
        return CompletableFuture.completedFuture(null);
    }

    DeployedStack stack(List<String> warnings) {
        List<RegisteredResource> sorted = registered.values().stream()
                .sorted(Comparator.comparing(RegisteredResource::name).thenComparing(RegisteredResource::type))
                .toList();
        return new DeployedStack(account.region(), account.groups(), sorted, stackOutputs, warnings);
    }

    private static String key(String urn) {
        return urn.replaceFirst("^urn:pulumi:stack::project::", "");
    }
}
