package dev.gracefuldrain.codegen;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.catalog.Catalog;
import dev.gracefuldrain.catalog.KnownProgram;
import java.util.stream.Stream;

/** The catalog, as the bash function that loads it. */
final class CatalogTable {
    static final String TEXT =
            """

            # ---- The catalog: each program's name, role, first words, command line and traits.
            # shellcheck disable=SC2016
            known_programs() {
            %s
            }
            """.formatted(Catalog.programs().stream().map(CatalogTable::line).collect(joining("\n")));

    private CatalogTable() {}

    private static String line(KnownProgram program) {
        Stream<String> words = Stream.of(program.name(), program.role().word(), program.runsAs(), program.command())
                .map(ShellWord::of);
        Stream<String> traits = program.traits().entrySet().stream()
                .map(trait -> trait.getKey().word() + "=" + ShellWord.of(trait.getValue()));
        return Stream.concat(words, traits).collect(joining(" ", "  add_program ", ""));
    }
}
