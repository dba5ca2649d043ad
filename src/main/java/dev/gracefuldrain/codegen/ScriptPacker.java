package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.jcraft.jzlib.Deflater;
import com.jcraft.jzlib.GZIPOutputStream;
import com.jcraft.jzlib.JZlib;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the fixed part of the script small, so that SSM's 64 KB need not shape its names or its comments. */
final class ScriptPacker {
    private static final Pattern COMMENTS_AND_INDENTS = Pattern.compile("(?m)^ *(#.*)?\n|^ +");
    private static final Pattern LONG_NAME = Pattern.compile("\\b[a-z]+(_[a-z0-9]+)+\\b");
    private static final Pattern CONSTANT = Pattern.compile("(?<= )[A-Z]+(_[A-Z]+)+(?==)");
    private static final Pattern WORD = Pattern.compile("\\w+");

    /** A function's name, or a line that declares variables. */
    private static final Pattern DECLARATION = Pattern.compile("(?m)^(\\w+\\(\\)|declare -A .*| +local .*|[a-z_]+=.*)");

    /** The script puts some names together as it runs, from a start or an end such as {@code ask_about_$mode}. */
    private static final Pattern NAME_PART = Pattern.compile("\\w+_(?=\\$)|(?<=}|\\$1)_\\w+");

    /** The environment's own part of the script calls these. */
    private static final Pattern CALLED_BY_THE_PLAN = Pattern.compile("add_(step|ignore|after)");

    private ScriptPacker() {}

    /** Returns the code in gzip and base64. */
    static String pack(String code) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        // The JDK compresses with the machine's zlib, whose bytes differ between builds, and doctor compares documents.
        try (OutputStream gzip = new GZIPOutputStream(
                bytes, new Deflater(JZlib.Z_BEST_COMPRESSION, JZlib.MAX_WBITS, 9, JZlib.W_GZIP), 8192, true)) {
            gzip.write(inOneLayout(withoutComments(withShortNames(code))).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    static String withoutComments(String code) {
        return COMMENTS_AND_INDENTS.matcher(code).replaceAll("");
    }

    /** A block packs better if it is written the same way on one line as on several. */
    private static String inOneLayout(String code) {
        return code.replace("; then ", "; then\n")
                .replace("; then\n", "\nthen\n")
                .replace("; do\n", "\ndo\n")
                .replace("; else ", "\nelse\n")
                .replace("; fi\n", "\nfi\n")
                .replace("; }\n", "\n}\n")
                .replace("() { ", "() {\n");
    }

    private static String withShortNames(String code) {
        var parts = find(NAME_PART, code).toList();
        Iterator<String> free = freeNames(code);
        Map<String, String> shortNames = new HashMap<>();
        Stream.concat(
                        find(DECLARATION, code).flatMap(line -> find(LONG_NAME, line)),
                        code.lines()
                                .filter(line -> line.startsWith("readonly "))
                                .flatMap(line -> find(CONSTANT, line)))
                .filter(name -> !CALLED_BY_THE_PLAN.matcher(name).matches())
                .filter(name -> parts.stream().noneMatch(part -> name.startsWith(part) || name.endsWith(part)))
                .forEach(name -> shortNames.computeIfAbsent(name, unused -> free.next()));
        return WORD.matcher(code).replaceAll(name -> shortNames.getOrDefault(name.group(), name.group()));
    }

    /** Returns the pairs of letters that are no word of the code. Small letters come first, since they pack best. */
    private static Iterator<String> freeNames(String code) {
        Set<String> taken = find(WORD, withoutComments(code)).collect(toSet());
        return Stream.of('a', 'A')
                .flatMap(first ->
                        IntStream.range(0, 26 * 26).mapToObj(n -> "" + (char) (first + n / 26) + (char) ('a' + n % 26)))
                .filter(name -> !taken.contains(name))
                .iterator();
    }

    private static Stream<String> find(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(MatchResult::group);
    }
}
