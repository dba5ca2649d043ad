package dev.gracefuldrain;

import com.pulumi.aws.ssm.Document;
import com.pulumi.aws.ssm.DocumentArgs;
import com.pulumi.core.Output;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a set of environments has in common. It is made before any of them, since their hooks depend on it. */
final class Commons {
    final Site site;
    final Outlets outlets;
    final InstancePolicies instancePolicies;

    private final DispatcherCode code;
    private final Map<String, Document> sharedDocuments = new TreeMap<>();
    private final Optional<Dispatcher> sharedDispatcher;

    Commons(Site site, List<Enrolment> fleet, DispatcherCode code) {
        this.site = site;
        this.code = code;
        outlets = Outlets.create(site);
        instancePolicies = new InstancePolicies(site, fleet);
        if (site.layout().shared()) {
            fleet.stream()
                    .collect(Collectors.groupingBy(e -> e.documentName(site.layout())))
                    .forEach((name, users) -> {
                        String hash = name.substring(
                                site.layout().sharedDocumentPrefix().length());
                        sharedDocuments.put(name, newDocument(site, "document/" + hash, users));
                    });
            sharedDispatcher =
                    Optional.of(Dispatcher.create(site, outlets, code, fleet, List.copyOf(sharedDocuments.values())));
        } else {
            sharedDispatcher = Optional.empty();
        }
    }

    /** The shared document, or else a new one at the environment's own site. */
    Document document(Site own, Enrolment enrolment) {
        Document shared = sharedDocuments.get(enrolment.documentName(site.layout()));
        return shared != null ? shared : newDocument(own, "document", List.of(enrolment));
    }

    /** The shared dispatcher, or else a new one at the environment's own site. */
    Dispatcher dispatcher(Site own, Enrolment enrolment, Document document) {
        return sharedDispatcher.orElseGet(
                () -> Dispatcher.create(own, outlets, code, List.of(enrolment), List.of(document)));
    }

    private static Document newDocument(Site site, String part, List<Enrolment> users) {
        Enrolment first = users.get(0);
        boolean secret = users.stream().anyMatch(user -> user.args().secret);
        return new Document(
                site.name(part),
                DocumentArgs.builder()
                        .name(first.documentName(site.layout()))
                        .documentType("Command")
                        .documentFormat("JSON")
                        .targetType("/AWS::EC2::Instance")
                        .content(secret ? Output.ofSecret(first.document()) : Output.of(first.document()))
                        .tags(site.tags())
                        .build(),
                site.child());
    }
}
