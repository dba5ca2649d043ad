package dev.gracefuldrain.operations.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.codegen.LibraryDocument;
import dev.gracefuldrain.codegen.QuietDocument;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.Documents;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.deployed.DocumentPlan;
import java.util.Optional;
import java.util.function.Function;

/** The documents of {@code quiet}. A drain does not need them, so a fault here is a warning. */
record QuietDocumentsCheck(Function<String, Reading<Optional<JsonNode>>> deployed) {

    void check(Entry entry, Findings findings) {
        entry.quietDocument().ifPresent(name -> {
            String library = entry.layout().quietLibraryDocument();
            boolean comparable =
                    entry.configured() && !entry.environment().settings().secret();
            check(name, comparable ? Optional.of(QuietDocument.of(entry.spec(), library)) : Optional.empty(), findings);
            // The quiet document of version 0.1.0 holds its whole program, and names no library.
            if (deployed.apply(name)
                    .known()
                    .flatMap(found -> found)
                    .filter(found -> DocumentPlan.script(found).contains(library))
                    .isPresent()) {
                check(library, Optional.of(LibraryDocument.text()).filter(any -> entry.configured()), findings);
            }
        });
    }

    private void check(String name, Optional<String> wanted, Findings findings) {
        findings.read(Check.DOCUMENT, deployed.apply(name)).ifPresent(found -> {
            if (found.isEmpty()
                    || wanted.map(Documents::parse)
                            .filter(content -> !content.equals(found.get()))
                            .isPresent()) {
                findings.warn(
                        Check.DOCUMENT,
                        "quiet",
                        "document " + name
                                + (found.isEmpty() ? " does not exist" : " is not what this config and version give")
                                + ", so `quiet` and `resume` may not work",
                        Findings.PULUMI_REFRESH);
            }
        });
    }
}
