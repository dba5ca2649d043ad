package dev.gracefuldrain.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The program that a document holds is the one in {@code scripts/drain}, and that one passes its own tests. */
class ScriptProgramTest {
    @TempDir
    Path folder;

    @Test
    void thePackedCodeHasTheSourcesSyntaxTreeAndLineNumbers() {
        writeSourceAndDocuments();

        assertThat(verify().succeeded().out())
                .contains(ScriptProgram.TERMINATE.packed().checksum() + " agrees")
                .contains(ScriptProgram.STAY.packed().checksum() + " agrees")
                .contains(ScriptProgram.library().checksum() + " agrees");
    }

    @Test
    void aLibraryThatTheQuietDocumentDoesNotNameIsFound() {
        writeSourceAndDocuments();
        TextFiles.write(folder.resolve("library.sha256"), "0".repeat(64) + "\n");

        assertThat(verify().failed().out())
                .containsPattern("quiet.json: .* DIFFERS in library.sha256")
                .containsPattern("library.json: .* DIFFERS in library.sha256");
    }

    @ParameterizedTest
    @CsvSource({"' < ', ' <= '", "'class Part(', '\nclass Part('", "'\"failed\"', '\"foiled\"'"})
    void oneChangedOperatorLineOrWordIsFound(String text, String other) {
        writeSourceAndDocuments();
        String name = text.contains("<") ? "drain/plan/tree.py" : "drain/plan/values.py";
        Path file = folder.resolve(name);
        TextFiles.write(file, TextFiles.read(file).replaceFirst("\\Q" + text + "\\E", other));

        assertThat(verify().failed().out()).contains("DIFFERS in " + name);
    }

    @Test
    void everyModuleIsInADocument() throws IOException {
        Path scripts = Engine.CHECKOUT.resolve("scripts");
        try (Stream<Path> files = Files.walk(scripts.resolve("drain"))) {
            assertThat(files.map(file -> scripts.relativize(file).toString()))
                    .filteredOn(name -> name.endsWith(".py") && !name.matches(".*/(verify|__init__).py"))
                    .isNotEmpty()
                    .allMatch(name -> ScriptProgram.TERMINATE.sources().containsKey(name)
                            || ScriptProgram.STAY.sources().containsKey(name));
        }
    }

    /** These are the tests of the layers and of the plans, which need no root and no program but Python. */
    @Test
    void itsOwnTestsPass() {
        Path catalog = TextFiles.write(folder.resolve("catalog.json"), CatalogJson.text());
        List<String> command =
                List.of(Programs.require("python3").toString(), "-B", "-m", "unittest", "discover", "-s", "tests");

        Run.in(Engine.CHECKOUT.resolve("scripts"), Map.of("DRAIN_CATALOG", catalog.toString()), command)
                .succeeded();
    }

    private void writeSourceAndDocuments() {
        for (ScriptProgram program : List.of(ScriptProgram.TERMINATE, ScriptProgram.STAY)) {
            program.sources().forEach((name, text) -> TextFiles.write(folder.resolve(name), text));
        }
        TextFiles.write(folder.resolve("verify.py"), ScriptProgram.file("drain/boot/verify.py"));
        TextFiles.write(folder.resolve("drain.json"), DrainDocument.of(DrainScriptTest.EVERYTHING));
        TextFiles.write(folder.resolve("quiet.json"), QuietDocument.of(DrainScriptTest.EVERYTHING, "library"));
        TextFiles.write(folder.resolve("library.json"), LibraryDocument.text());
    }

    private Run verify() {
        return Run.in(
                folder,
                Programs.require("python3").toString(),
                "verify.py",
                "drain.json",
                "quiet.json",
                "library.json");
    }
}
