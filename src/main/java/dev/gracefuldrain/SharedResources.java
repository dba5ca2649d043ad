package dev.gracefuldrain;

import com.pulumi.aws.ssm.Document;
import com.pulumi.aws.ssm.DocumentArgs;
import com.pulumi.core.Output;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.codegen.LibraryDocument;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a set of environments has in common. It is made before any of them, since their hooks depend on it. */
final class SharedResources {
    final ResourceContext context;
    final MonitoringResources monitoring;
    final InstancePolicies instancePolicies;

    private final DispatcherCode code;
    private final Map<String, Document> sharedDocuments = new TreeMap<>();
    private final Optional<Document> quietLibrary;
    private final Optional<Document> drainLibrary;
    private final Optional<DispatcherResources> sharedDispatcher;

    SharedResources(ResourceContext context, List<ResolvedEnvironment> fleet, DispatcherCode code) {
        this.context = context;
        this.code = code;
        monitoring = MonitoringResources.create(context);
        instancePolicies = new InstancePolicies(context, fleet);
        quietLibrary = fleet.stream()
                        .anyMatch(environment -> environment.quietDocument().isPresent())
                ? Optional.of(commandDocument(
                        context,
                        "quiet-program-document",
                        context.layout().quietLibraryDocument(),
                        Output.of(LibraryDocument.text())))
                : Optional.empty();
        drainLibrary = fleet.stream().anyMatch(ResolvedEnvironment::needsLibrary)
                ? Optional.of(newDrainLibrary())
                : Optional.empty();
        if (context.layout().shared()) {
            fleet.stream()
                    .collect(Collectors.groupingBy(e -> e.documentName(context.layout())))
                    .forEach((name, users) -> {
                        String hash = name.substring(
                                context.layout().sharedDocumentPrefix().length());
                        sharedDocuments.put(name, newDocument(context, "document/" + hash, users));
                    });
            sharedDispatcher = Optional.of(DispatcherResources.create(
                    context, monitoring, code, fleet, List.copyOf(sharedDocuments.values())));
        } else {
            sharedDispatcher = Optional.empty();
        }
    }

    /** The shared document, or else a new one among the environment's own resources. */
    Document document(ResourceContext own, ResolvedEnvironment environment) {
        Document shared = sharedDocuments.get(environment.documentName(context.layout()));
        return shared != null ? shared : newDocument(own, "document", List.of(environment));
    }

    /** The shared dispatcher, or else a new one among the environment's own resources. */
    DispatcherResources dispatcher(ResourceContext own, ResolvedEnvironment environment, Document document) {
        return sharedDispatcher.orElseGet(
                () -> DispatcherResources.create(own, monitoring, code, List.of(environment), List.of(document)));
    }

    private Document newDrainLibrary() {
        String name = context.layout().drainLibraryDocument();
        String hash = name.substring(context.layout().drainLibraryPrefix().length());
        return commandDocument(context, "program-document/" + hash, name, Output.of(LibraryDocument.text()));
    }

    private Document newDocument(ResourceContext context, String part, List<ResolvedEnvironment> users) {
        ResolvedEnvironment first = users.get(0);
        boolean secret = users.stream().anyMatch(user -> user.args().secret);
        // The lines are in the text already. Their outputs add their dependencies, and make it unknown or secret.
        Output<String> content = Output.all(users.stream()
                        .flatMap(user -> user.args().afterOutput.stream())
                        .toList())
                .applyValue(lines -> first.document());
        return commandDocument(
                context,
                part,
                first.documentName(context.layout()),
                secret ? content.asSecret() : content,
                drainLibrary.stream().toArray(Resource[]::new));
    }

    /** Each environment has its own, so that IAM can say who may quiet which. */
    Optional<Document> quietDocument(ResourceContext own, ResolvedEnvironment environment) {
        return environment
                .quietDocument()
                .map(text -> commandDocument(
                        own,
                        "quiet-document",
                        own.layout().quietDocument(environment.id()),
                        environment.args().secret ? Output.ofSecret(text) : Output.of(text),
                        quietLibrary.orElseThrow()));
    }

    private static Document commandDocument(
            ResourceContext context, String part, String name, Output<String> content, Resource... dependencies) {
        return new Document(
                context.name(part),
                DocumentArgs.builder()
                        .name(name)
                        .documentType("Command")
                        .documentFormat("JSON")
                        .targetType("/AWS::EC2::Instance")
                        .content(content)
                        .tags(context.tags())
                        .build(),
                context.child(dependencies));
    }
}
