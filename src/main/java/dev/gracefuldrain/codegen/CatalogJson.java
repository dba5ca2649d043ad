package dev.gracefuldrain.codegen;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.catalog.Catalog;
import dev.gracefuldrain.catalog.KnownProgram;

/** The catalog as the script reads it, with one entry on each line. */
final class CatalogJson {
    private CatalogJson() {}

    static String text() {
        return Catalog.programs().stream().map(CatalogJson::entry).collect(joining(",\n", "[\n", "\n]\n"));
    }

    private static String entry(KnownProgram program) {
        ObjectNode entry = JsonNodeFactory.instance
                .objectNode()
                .put("name", program.name())
                .put("role", program.role().word())
                .put("command", program.command())
                .put("runs_as", program.runsAs());
        program.traits().forEach((trait, value) -> {
            if (value.equals(KnownProgram.YES)) {
                entry.put(trait.word(), true);
            } else if (value.matches("\\d+")) {
                entry.put(trait.word(), Integer.parseInt(value));
            } else {
                entry.put(trait.word(), value);
            }
        });
        return entry.toString();
    }
}
