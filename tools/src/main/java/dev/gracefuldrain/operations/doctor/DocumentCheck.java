package dev.gracefuldrain.operations.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Documents;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.deployed.DocumentPlan;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.List;
import java.util.Optional;

/** The SSM document that the dispatcher will send, against the one that the config gives, if there is a config. */
final class DocumentCheck {
    private final Once<DrainSpec, String> generated = new Once<>(DrainDocument::of);
    private final Once<String, Reading<Optional<JsonNode>>> deployed;
    private final Once<String, Optional<List<DrainStep>>> plans;
    private final Once<String, Optional<DocumentPlan.Identity>> identities;

    DocumentCheck(Aws aws) {
        deployed = new Once<>(name -> Reading.unless(
                "InvalidDocument",
                "ssm:GetDocument",
                () -> Documents.parse(Reading.required(
                        "Content",
                        aws.ssm().getDocument(request -> request.name(name)).content()))));
        plans = new Once<>(
                name -> deployed.get(name).known().flatMap(found -> found).flatMap(DocumentPlan::steps));
        identities = new Once<>(
                name -> deployed.get(name).known().flatMap(found -> found).flatMap(DocumentPlan::identity));
    }

    void checkQuietDocuments(Entry entry, Findings findings) {
        new QuietDocumentsCheck(deployed::get).check(entry, findings);
    }

    /** Returns the document's name, unless it is known to be missing or wrong. */
    Optional<String> check(Entry entry, Optional<String> sent, Findings findings) {
        if (!entry.configured()) {
            return sent.filter(name -> exists(name, findings));
        }
        String content;
        try {
            content = generated.get(entry.spec());
        } catch (InvalidValueException e) {
            findings.add(Severity.FAIL, Check.DOCUMENT, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
        boolean secret = entry.environment().settings().secret();
        if (sent.isEmpty() && secret && entry.layout().shared()) {
            findings.unknown(
                    Check.DOCUMENT,
                    "its name depends on secure values, and the dispatcher did not give it",
                    "fix the dispatcher check first");
            return Optional.empty();
        }
        String name =
                sent.orElseGet(() -> entry.layout().document(entry.environment().id(), content));
        if (read(name, findings)
                .filter(found -> !found.equals(Documents.parse(content)))
                .isPresent()) {
            differs(name, secret, findings);
        }
        return Optional.of(name).filter(usable -> !findings.failed(Check.DOCUMENT));
    }

    /** The library's document is named for its content, so it is enough that it exists and is sent. */
    void checkLibrary(Entry entry, String document, Optional<String> sent, Findings findings) {
        sent.ifPresent(name -> read(name, findings));
        boolean isNeeded = deployed.get(document)
                .known()
                .flatMap(found -> found)
                .filter(found -> DrainDocument.needsLibrary(DocumentPlan.script(found)))
                .isPresent();
        String library = entry.layout().drainLibraryDocument();
        if (isNeeded && !sent.equals(Optional.of(library))) {
            findings.drifted(
                    Check.DISPATCHER,
                    "the dispatcher does not send " + library + ", without which document " + document + " cannot run");
        }
    }

    /** Returns the spec, with the document's own steps where there is no config. It is empty if they are not known. */
    Optional<DrainSpec> spec(Entry entry, Optional<String> document) {
        return entry.configured()
                ? Optional.of(entry.spec())
                : document.flatMap(plans::get).map(entry.spec()::withSteps);
    }

    private boolean exists(String name, Findings findings) {
        if (read(name, findings).isPresent() && plans.get(name).isEmpty()) {
            findings.unknown(
                    Check.DOCUMENT,
                    "document " + name + " has no plan that this version can read, so its steps were not checked",
                    "use the commands of the version that deployed it; if this is that version, "
                            + Findings.PULUMI_REFRESH);
        }
        return !findings.failed(Check.DOCUMENT);
    }

    private Optional<JsonNode> read(String name, Findings findings) {
        return findings.deployed(Check.DOCUMENT, "document " + name, deployed.get(name));
    }

    /** Returns the version and the checksum of the script that a deployed document holds. */
    Optional<DocumentPlan.Identity> identity(String name) {
        return identities.get(name);
    }

    private void differs(String name, boolean secret, Findings findings) {
        Optional<String> other = identity(name)
                .map(DocumentPlan.Identity::version)
                .filter(version -> !version.equals(ScriptProgram.version()));
        if (other.isPresent()) {
            findings.fail(
                    Check.DOCUMENT,
                    "document " + name + " is from graceful-drain " + other.get() + ", and this is "
                            + ScriptProgram.version(),
                    Findings.PULUMI_UP + " with this version, or pass --from-aws to check what is deployed");
        } else if (secret) {
            findings.unknown(
                    Check.DOCUMENT,
                    "document " + name + " cannot be compared with config that has secure values",
                    "see that `pulumi preview --refresh` shows no change");
        } else {
            findings.drifted(
                    Check.DOCUMENT,
                    "document " + name + " is not what this config and this version of graceful-drain give");
        }
    }
}
