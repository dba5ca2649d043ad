package dev.gracefuldrain.codegen;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What follows a script's head: the files that every script has, these further ones, the catalog, and its main. */
record FixedPart(List<String> pieces, String main) {
    private static final List<String> CORE = List.of(
            "shell.sh",
            "log.sh",
            "formats.sh",
            "pids.sh",
            "clock.sh",
            "state.sh",
            "takeover.sh",
            "outcome.sh",
            "metadata.sh",
            "table.sh",
            "catalog.sh",
            "steps.sh",
            "loop.sh");

    /** A fleet has many environments, and few combinations of step types. */
    private static final Map<FixedPart, String> PACKED = new ConcurrentHashMap<>();

    FixedPart {
        pieces = List.copyOf(pieces);
    }

    String readable() {
        return ScriptPieces.join(Stream.concat(CORE.stream(), pieces.stream()).toList())
                + CatalogTable.TEXT
                + ScriptPieces.join(List.of(main));
    }

    String packed() {
        return "\npacked='" + PACKED.computeIfAbsent(this, part -> ScriptPacker.pack(readable())) + "'\n"
                + ScriptPieces.join(List.of("unpack.sh"));
    }
}
