package dev.gracefuldrain.codegen;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.catalog.Catalog;
import dev.gracefuldrain.catalog.KnownProgram;

/** The catalog as the script reads it, with one entry on each line: its name, role, first words, regex and traits. */
final class CatalogJson {
    private CatalogJson() {}

    static String text() {
        return Catalog.programs().stream().map(CatalogJson::entry).collect(joining(",\n", "[\n", "\n]\n"));
    }

    private static String entry(KnownProgram program) {
        ArrayNode entry = JsonNodeFactory.instance
                .arrayNode()
                .add(program.name())
                .add(program.role().name())
                .add(program.runsAs())
                .add(program.command());
        ObjectNode traits = entry.addObject();
        program.traits().forEach((trait, value) -> {
            if (value.equals(KnownProgram.YES)) {
                traits.put(trait.word(), true);
            } else if (value.matches("\\d+")) {
                traits.put(trait.word(), Integer.parseInt(value));
            } else {
                traits.put(trait.word(), value);
            }
        });
        return entry.toString();
    }
}
