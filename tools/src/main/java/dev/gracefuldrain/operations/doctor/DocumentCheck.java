package dev.gracefuldrain.operations.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.Optional;

/** The SSM document that the dispatcher will send, against the one that the config gives. */
final class DocumentCheck {
    private final Once<DrainSpec, String> generated = new Once<>(DrainDocument::of);
    private final Once<String, Reading<Optional<JsonNode>>> deployed;

    DocumentCheck(Aws aws) {
        deployed = new Once<>(name -> Reading.unless(
                "InvalidDocument",
                "ssm:GetDocument",
                () -> Documents.parse(Reading.required(
                        "Content",
                        aws.ssm().getDocument(request -> request.name(name)).content()))));
    }

    /** Returns the document's name, unless it is known to be missing or wrong. */
    Optional<String> check(Entry entry, Optional<String> sent, Findings findings) {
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
        findings.read(Check.DOCUMENT, deployed.get(name)).ifPresent(found -> {
            if (found.isEmpty()) {
                findings.fail(Check.DOCUMENT, "document " + name + " does not exist", Findings.PULUMI_REFRESH);
            } else if (!found.get().equals(Documents.parse(content))) {
                differs(name, secret, findings);
            }
        });
        return Optional.of(name).filter(usable -> !findings.failed(Check.DOCUMENT));
    }

    private static void differs(String name, boolean secret, Findings findings) {
        if (secret) {
            findings.unknown(
                    Check.DOCUMENT,
                    "document " + name + " cannot be compared with config that has secure values",
                    "see that `pulumi preview --refresh` shows no change");
        } else {
            findings.fail(
                    Check.DOCUMENT,
                    "document " + name + " is not what this config and this version of graceful-drain give",
                    Findings.PULUMI_REFRESH);
        }
    }
}
