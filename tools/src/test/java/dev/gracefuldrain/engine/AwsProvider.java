package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import com.google.common.io.BaseEncoding;
import com.google.protobuf.Empty;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import dev.gracefuldrain.rehearsal.stack.Wire;
import io.grpc.stub.StreamObserver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import pulumirpc.Plugin.PluginInfo;
import pulumirpc.Provider.CheckRequest;
import pulumirpc.Provider.CheckResponse;
import pulumirpc.Provider.ConfigureRequest;
import pulumirpc.Provider.ConfigureResponse;
import pulumirpc.Provider.CreateRequest;
import pulumirpc.Provider.CreateResponse;
import pulumirpc.Provider.DeleteRequest;
import pulumirpc.Provider.DiffRequest;
import pulumirpc.Provider.DiffResponse;
import pulumirpc.Provider.DiffResponse.DiffChanges;
import pulumirpc.Provider.InvokeRequest;
import pulumirpc.Provider.InvokeResponse;
import pulumirpc.Provider.PropertyDiff;
import pulumirpc.Provider.ReadRequest;
import pulumirpc.Provider.ReadResponse;
import pulumirpc.Provider.UpdateRequest;
import pulumirpc.Provider.UpdateResponse;
import pulumirpc.ResourceProviderGrpc;

/** Stands in for pulumi-resource-aws. Like it, it leaves secrets to the engine, and compares inputs with the state. */
final class AwsProvider extends ResourceProviderGrpc.ResourceProviderImplBase {
    static final String VERSION = "6.83.0";

    /** How the protocol writes a text that is not known until the update. */
    private static final Value UNKNOWN = text("04da6b54-80e4-46f7-96ec-b56ff0331ba9");

    /** The input that marks a name as made up by the provider. */
    private static final String AUTO_NAMED = "__autoNamed";

    /** The inputs that hold a file or an archive. */
    private static final Set<String> FILES = Set.of("code", "source");

    private static final DateTimeFormatter LAMBDA_TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSZ");

    private final Cloud cloud;
    private final AtomicInteger deployments = new AtomicInteger();

    AwsProvider(Cloud cloud) {
        this.cloud = cloud;
    }

    @Override
    public void getPluginInfo(Empty request, StreamObserver<PluginInfo> caller) {
        Rpc.answer(caller, () -> PluginInfo.newBuilder().setVersion(VERSION).build());
    }

    @Override
    public void configure(ConfigureRequest request, StreamObserver<ConfigureResponse> caller) {
        Rpc.answer(
                caller,
                () -> ConfigureResponse.newBuilder().setSupportsPreview(true).build());
    }

    @Override
    public void invoke(InvokeRequest request, StreamObserver<InvokeResponse> caller) {
        Rpc.answer(caller, () -> {
            JsonNode result = new ObjectMapper()
                    .valueToTree(cloud.account().invoke(request.getTok(), Wire.json(request.getArgs())));
            return InvokeResponse.newBuilder().setReturn(Wire.struct(result)).build();
        });
    }

    @Override
    public void check(CheckRequest request, StreamObserver<CheckResponse> caller) {
        Rpc.answer(caller, () -> {
            Struct.Builder inputs = request.getNews().toBuilder();
            Kind.ofUrn(request.getUrn())
                    .autoNamed()
                    .filter(field -> !inputs.containsFields(field))
                    .ifPresent(field -> {
                        String suffix = BaseEncoding.base16()
                                .encode(request.getRandomSeed().toByteArray(), 0, 4);
                        String name = request.getUrn().replaceFirst(".*::", "");
                        inputs.putFields(field, request.getOlds().getFieldsOrDefault(field, text(name + "-" + suffix)));
                        inputs.putFields(AUTO_NAMED, text(field));
                    });
            return CheckResponse.newBuilder().setInputs(inputs).build();
        });
    }

    @Override
    public void diff(DiffRequest request, StreamObserver<DiffResponse> caller) {
        Rpc.answer(caller, () -> {
            Kind kind = Kind.ofUrn(request.getUrn());
            List<String> changed = changed(
                    request.getOlds(), request.getOldInputs(), request.getNews(), request.getIgnoreChangesList());
            List<String> replaces = changed.stream().filter(kind::isReplacedFor).toList();
            // Two cannot have one name, so the old one goes first unless the provider can make up another.
            boolean nameIsGiven =
                    kind.autoNamed().isPresent() && !request.getNews().containsFields(AUTO_NAMED);
            DiffResponse.Builder diff = DiffResponse.newBuilder()
                    .setChanges(changed.isEmpty() ? DiffChanges.DIFF_NONE : DiffChanges.DIFF_SOME)
                    .addAllDiffs(changed)
                    .addAllReplaces(replaces)
                    .setDeleteBeforeReplace(!replaces.isEmpty() && (nameIsGiven || kind == Kind.ATTACHMENT))
                    .setHasDetailedDiff(true);
            changed.forEach(field -> diff.putDetailedDiff(
                    field,
                    PropertyDiff.newBuilder()
                            .setKind(
                                    replaces.contains(field)
                                            ? PropertyDiff.Kind.UPDATE_REPLACE
                                            : PropertyDiff.Kind.UPDATE)
                            .build()));
            return diff.build();
        });
    }

    @Override
    public void create(CreateRequest request, StreamObserver<CreateResponse> caller) {
        Rpc.answer(caller, () -> {
            Kind kind = Kind.ofUrn(request.getUrn());
            Struct inputs = request.getProperties();
            Struct state = withComputed(kind, inputs);
            if (request.getPreview()) {
                Struct.Builder planned = inputs.toBuilder();
                Sets.difference(
                                state.getFieldsMap().keySet(),
                                inputs.getFieldsMap().keySet())
                        .forEach(computed -> planned.putFields(computed, UNKNOWN));
                return CreateResponse.newBuilder().setProperties(planned).build();
            }
            Thing thing = new Thing(kind, request.getUrn(), state);
            requireUsable(inputs);
            cloud.create(thing);
            return CreateResponse.newBuilder()
                    .setId(thing.name())
                    .setProperties(state)
                    .build();
        });
    }

    /** Only the fields that differ from the state are sent to AWS, so drift in any other is left alone. */
    @Override
    public void update(UpdateRequest request, StreamObserver<UpdateResponse> caller) {
        Rpc.answer(caller, () -> {
            Thing old = new Thing(Kind.ofUrn(request.getUrn()), request.getUrn(), request.getOlds());
            Struct news = request.getNews();
            Struct.Builder state = (request.getPreview() ? old : live(old)).state().toBuilder();
            for (String field : changed(old.state(), request.getOldInputs(), news, request.getIgnoreChangesList())) {
                if (news.containsFields(field)) {
                    state.putFields(field, news.getFieldsOrThrow(field));
                } else {
                    state.removeFields(field);
                }
            }
            if (old.kind() == Kind.FUNCTION) {
                state.putFields("lastModified", request.getPreview() ? UNKNOWN : text(nextDeployment()));
            }
            if (!request.getPreview()) {
                requireUsable(news);
                cloud.update(new Thing(old.kind(), old.urn(), state.build()));
            }
            return UpdateResponse.newBuilder().setProperties(state).build();
        });
    }

    /** No id tells the engine that it is gone. */
    @Override
    public void read(ReadRequest request, StreamObserver<ReadResponse> caller) {
        Rpc.answer(
                caller,
                () -> cloud.find(new Thing(Kind.ofUrn(request.getUrn()), "", request.getProperties()))
                        .map(live -> ReadResponse.newBuilder()
                                .setId(request.getId())
                                .setProperties(live.state())
                                .setInputs(request.getInputs())
                                .build())
                        .orElse(ReadResponse.getDefaultInstance()));
    }

    @Override
    public void delete(DeleteRequest request, StreamObserver<Empty> caller) {
        Rpc.answer(caller, () -> {
            cloud.delete(new Thing(Kind.ofUrn(request.getUrn()), request.getUrn(), request.getProperties()));
            return Empty.getDefaultInstance();
        });
    }

    /** A hook is updated by putting it again, which needs no earlier one. */
    private Thing live(Thing old) {
        return old.kind() == Kind.HOOK
                ? old
                : cloud.find(old).orElseThrow(() -> new Refusal("cannot update " + old + ": it does not exist"));
    }

    private Struct withComputed(Kind kind, Struct inputs) {
        ObjectNode outputs = cloud.account().outputs(kind.token(), Wire.json(inputs));
        if (kind == Kind.FUNCTION) {
            outputs.put("lastModified", nextDeployment());
        }
        return Wire.state(inputs, outputs);
    }

    private String nextDeployment() {
        return LAMBDA_TIME.format(
                OffsetDateTime.of(2026, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC).plusMinutes(deployments.incrementAndGet()));
    }

    private static List<String> changed(Struct state, Struct oldInputs, Struct news, List<String> ignored) {
        return Sets.union(oldInputs.getFieldsMap().keySet(), news.getFieldsMap().keySet()).stream()
                .filter(field -> !ignored.contains(field))
                .filter(field -> !comparable(state, field).equals(comparable(news, field)))
                .sorted()
                .toList();
    }

    /** The engine hashes each file, and sends an old one without its content. */
    private static Value comparable(Struct fields, String field) {
        Value value = fields.getFieldsOrDefault(field, Value.getDefaultInstance());
        return FILES.contains(field) ? value.getStructValue().getFieldsOrDefault("hash", value) : value;
    }

    private static void requireUsable(Struct inputs) {
        JsonNode json = Wire.json(inputs);
        if (json.toString().contains(UNKNOWN.getStringValue())) {
            throw new Refusal("an input is still unknown");
        }
        for (String field : FILES) {
            JsonNode path = json.path(field).path("path");
            if (path.isTextual() && !Files.isReadable(Path.of(path.asText()))) {
                throw new Refusal("cannot read " + path);
            }
        }
    }

    private static Value text(String text) {
        return Value.newBuilder().setStringValue(text).build();
    }
}
