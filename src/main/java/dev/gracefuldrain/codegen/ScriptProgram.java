package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.contract.ScriptExit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Python of {@code scripts/drain} that one kind of script holds: its mode's module, and all that this imports. */
public final class ScriptProgram {
    private static final String TERMINATION = "drain.modes.terminate";
    private static final String PROBE = "drain.modes.probe";
    private static final String STAYING = "drain.modes.stay";

    /** It drains a terminating instance, and probes. */
    public static final ScriptProgram TERMINATE =
            new ScriptProgram(List.of(TERMINATION, PROBE), ScriptExit.all(), false);

    /** It drains in the same way. It is for a stack whose lines would not fit a document beside the probe. */
    static final ScriptProgram TERMINATE_WITHOUT_PROBE =
            new ScriptProgram(List.of(TERMINATION), ScriptExit.all(), false);

    /** It is for a stack whose lines would not fit a document beside a whole program. */
    static final ScriptProgram TERMINATE_WITH_LIBRARY = new ScriptProgram(List.of(TERMINATION), ScriptExit.all(), true);

    /** It quiets and resumes an instance that stays. It is too large for one document. */
    public static final ScriptProgram STAY = new ScriptProgram(List.of(STAYING), QuietCommand.exits(), true);

    /** The lower layers make the larger part, which leaves the other document room for the user's lines. */
    private static final Pattern IN_LIBRARY = Pattern.compile("catalog\\.json|drain/(plan|host|model)/.*");

    private static final Supplier<Packed> LIBRARY = Suppliers.memoize(
            () -> pack(Maps.filterKeys(modules(List.of(TERMINATION, STAYING)), IN_LIBRARY.asMatchPredicate()::test)));

    private static final Pattern IMPORT = Pattern.compile("(?m)^from (drain[\\w.]*) import ");

    /** Strings are matched so that a hash or a quote inside one is passed over. */
    private static final Pattern DOCSTRING_COMMENT_OR_STRING = Pattern.compile(
            "(?m)^( *)\"\"\"(?s:.*?)\"\"\"(?=(\n+\\1\\S)?)|( *#.*)|\"\"\"(?s:.*?)\"\"\"|\"(?:\\\\.|[^\"\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\n])*+'");

    private final List<String> modes;
    private final List<ScriptExit> exits;
    private final boolean hasLibrary;
    private final Supplier<Packed> packed =
            Suppliers.memoize(() -> pack(Maps.filterKeys(sources(), path -> !isInLibrary(path))));

    private ScriptProgram(List<String> modes, List<ScriptExit> exits, boolean hasLibrary) {
        this.modes = modes;
        this.exits = exits;
        this.hasLibrary = hasLibrary;
    }

    String entry() {
        return modes.get(0);
    }

    /** Returns all but the library. It names the library's checksum, so its own checksum stands for both. */
    public Packed packed() {
        return packed.get();
    }

    /** Returns the part that is packed apart from the rest, where one document has no room for both. */
    public static Packed library() {
        return LIBRARY.get();
    }

    /** Returns each file's text as it was written, by its path. */
    public SortedMap<String, String> sources() {
        SortedMap<String, String> sources = modules(modes);
        sources.put(
                entry() + ".exits.json",
                JsonText.of(exits.stream().collect(toMap(ScriptExit::name, ScriptExit::code))));
        if (hasLibrary) {
            sources.put("drain/boot/library.py", file("drain/boot/library.py"));
            sources.put("library.sha256", library().checksum() + "\n");
        }
        return sources;
    }

    private boolean isInLibrary(String path) {
        return hasLibrary && IN_LIBRARY.matcher(path).matches();
    }

    private static SortedMap<String, String> modules(List<String> modes) {
        SortedMap<String, String> sources = new TreeMap<>(Map.of("catalog.json", CatalogJson.text()));
        sources.put("drain/boot/loader.py", file("drain/boot/loader.py"));
        add("drain.modes.main", sources);
        modes.forEach(mode -> add(mode, sources));
        return sources;
    }

    /** Returns a file of {@code scripts}, such as {@code drain/boot/verify.py}. */
    public static String file(String path) {
        try {
            return Resources.toString(Resources.getResource(ScriptProgram.class, "/dev/gracefuldrain/" + path), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the version of graceful-drain, which the build takes from {@code .mvn/maven.config}. */
    public static String version() {
        return file("version.txt").strip();
    }

    /** A package's own file has only a docstring, and is left out. */
    private static void add(String module, Map<String, String> sources) {
        String path = module.replace('.', '/') + ".py";
        if (!sources.containsKey(path)) {
            String text = file(path);
            sources.put(path, text);
            IMPORT.matcher(text).results().forEach(line -> add(line.group(1), sources));
        }
    }

    private static Packed pack(SortedMap<String, String> files) {
        return Packed.of(files.entrySet().stream()
                .map(file -> file.getKey() + "\n"
                        + (file.getKey().endsWith(".py") ? blanked(file.getValue()) : file.getValue()))
                .collect(joining("\f")));
    }

    /** Empties the comments and the docstrings. Every other character stays, and on its own line. */
    private static String blanked(String python) {
        return DOCSTRING_COMMENT_OR_STRING.matcher(python).replaceAll(found -> Matcher.quoteReplacement(blank(found)));
    }

    private static String blank(MatchResult found) {
        if (found.group(1) != null) {
            // A body that has nothing but its docstring keeps an empty one.
            return (found.group(2) == null ? found.group(1) + "\"\"" : "")
                    + found.group().replaceAll("[^\n]", "");
        }
        return found.group(3) != null ? "" : found.group();
    }
}
