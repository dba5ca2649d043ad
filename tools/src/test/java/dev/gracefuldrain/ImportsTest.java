package dev.gracefuldrain;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Imports run one way. "api" is the root package, and every layer may use the contract. */
class ImportsTest {
    static final List<Path> ROOTS =
            List.of(Path.of("src/main/java/dev/gracefuldrain"), Path.of("tools/src/main/java/dev/gracefuldrain"));
    private static final Map<String, Set<String>> MAY_USE = ImmutableMap.<String, Set<String>>builder()
            .put("spec", Set.of())
            .put("query", Set.of())
            .put("catalog", Set.of())
            .put("codegen", Set.of("spec", "catalog"))
            .put("config", Set.of("spec", "codegen"))
            .put("lookup", Set.of("spec", "config"))
            .put("api", Set.of("spec", "codegen", "config", "lookup"))
            .put("program", Set.of("spec", "codegen", "config", "lookup", "api"))
            .put("operations", Set.of("query", "spec", "codegen", "config"))
            .put("html", Set.of())
            .put("hooks", Set.of("spec", "codegen", "config"))
            .put("rehearsal", Set.of("spec", "codegen", "config", "program", "hooks", "html"))
            .put("cli", Set.of("spec", "codegen", "config", "rehearsal", "operations", "hooks", "html"))
            .build();
    private static final Map<String, Set<String>> USED_ONLY_BY = Map.of(
            "com.pulumi.", Set.of("lookup", "api", "program", "rehearsal"),
            "software.amazon.", Set.of("rehearsal", "operations", "cli"),
            "picocli.", Set.of("cli"),
            "org.yaml.", Set.of("config"),
            "org.apache.commons.", Set.of("codegen", "config", "hooks", "rehearsal", "operations", "cli"),
            "com.google.re2j.", Set.of("config", "rehearsal"));
    private static final Pattern OURS = Pattern.compile("\\bdev\\.gracefuldrain\\.(\\w+)");

    @ParameterizedTest
    @FieldSource("ROOTS")
    void noLayerReachesUpOrSideways(Path root) throws IOException {
        List<Path> files;
        try (Stream<Path> tree = Files.walk(root)) {
            files = tree.filter(Files::isRegularFile).toList();
        }
        List<String> breaches = new ArrayList<>();
        for (Path file : files) {
            String layer = file.getParent().equals(root)
                    ? "api"
                    : root.relativize(file).getName(0).toString();
            // Text in quotes, like the Lambda's handler name, is no import.
            String code = Files.readString(file).replaceAll("\"[^\"\n]*\"", "");
            for (MatchResult use : OURS.matcher(code).results().toList()) {
                if (use.group(1).equals("contract")) {
                    continue;
                }
                String used = MAY_USE.containsKey(use.group(1)) ? use.group(1) : "api";
                if (!used.equals(layer) && !MAY_USE.get(layer).contains(used)) {
                    breaches.add(file + " uses " + used);
                }
            }
            USED_ONLY_BY.forEach((library, layers) -> {
                if (code.contains(library) && !layers.contains(layer)) {
                    breaches.add(file + " uses " + library);
                }
            });
        }

        assertThat(files).hasSizeGreaterThan(MAY_USE.size());
        assertThat(breaches).isEmpty();
    }
}
