package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The bash files of {@code scripts/drain}. Each names those that must come before it in a "# requires:" line. */
final class ScriptPieces {
    private static final String REQUIRES = "# requires: ";

    /** Lines for a file's maintainers: "##" notes, and the excuse for the variables that it shares with others. */
    private static final List<String> LEFT_OUT = List.of(REQUIRES, "## ", "# shellcheck shell=");

    private static final Map<String, Piece> LOADED = new ConcurrentHashMap<>();

    private record Piece(List<String> requires, String text) {}

    private ScriptPieces() {}

    /** These files and all that they require, each once, under its name. */
    static String join(List<String> names) {
        Set<String> ordered = new LinkedHashSet<>();
        names.forEach(name -> add(name, ordered));
        return ordered.stream()
                .map(name -> "\n# ---- " + name + "\n" + piece(name).text())
                .collect(joining());
    }

    /** Returns a file that is a whole script by itself. */
    static String text(String name) {
        return piece(name).text();
    }

    private static void add(String name, Set<String> ordered) {
        piece(name).requires().forEach(required -> add(required, ordered));
        ordered.add(name);
    }

    private static Piece piece(String name) {
        return LOADED.computeIfAbsent(name, ScriptPieces::load);
    }

    private static Piece load(String name) {
        List<String> lines;
        try {
            lines = Resources.readLines(
                    Resources.getResource(ScriptPieces.class, "/dev/gracefuldrain/drain/" + name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<String> requires = lines.stream()
                .filter(line -> line.startsWith(REQUIRES))
                .flatMap(line -> Splitter.on(' ').splitToStream(line.substring(REQUIRES.length())))
                .toList();
        String text = lines.stream()
                .filter(line -> LEFT_OUT.stream().noneMatch(line::startsWith))
                .collect(joining("\n", "", "\n"));
        return new Piece(requires, text);
    }
}
