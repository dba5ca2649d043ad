package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.InvalidValueException;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** The SSM Command document that carries the drain script. Environments with one spec share it. */
public final class DrainDocument {
    private static final String PURPOSE = "Drains this instance.";

    /** A group's name has up to 255 characters of up to four bytes, and the agent counts bytes. */
    private static final int LONGEST_GROUP = 255 * 4;

    private static final int LONGEST_GROUP_BASE64 = LONGEST_GROUP / 3 * 4;
    private static final int LONGEST_HOOK = 255;

    /** This holds the parameters for a group whose name has up to 64 bytes, as Beanstalk's have. */
    private static final int USUAL_PARAMETER_BYTES = 194;

    /** No control character, and no brace after a brace. Go checks it too, so it has no lookaround. */
    private static final String PLAIN_GROUP = "^(\\{?[^{\\x00-\\x1f\\x7f])*\\{?$";

    private DrainDocument() {}

    /**
     * The document as JSON.
     *
     * @throws InvalidValueException if SSM would refuse it for its size
     */
    public static String of(DrainSpec spec) {
        return of(spec, 0);
    }

    /**
     * The same, for commands whose parameters take this many bytes, since SSM's limit counts those too. Only an unusually
     * long name can give another document.
     */
    public static String of(DrainSpec spec, int parameterBytes) {
        CommandDocument document = new CommandDocument(PURPOSE);
        addParameters(document);
        String json =
                document.running("drain", DrainScript.of(spec), spec, Math.max(USUAL_PARAMETER_BYTES, parameterBytes));
        CommandDocument.checkSize(spec, json.getBytes(UTF_8).length + parameterBytes);
        return json;
    }

    public static int parameterBytes(String group, String hook) {
        Optional<Instant> latest = Optional.of(Instant.ofEpochSecond(999_999_999_999L));
        return CommandParameters.of(group, hook, CommandMode.DRAIN, latest)
                .toString()
                .getBytes(UTF_8)
                .length;
    }

    /** A document leaves the probe out where the user's lines need the room. */
    public static boolean hasProbe(String document) {
        return document.contains(ScriptProgram.TERMINATE.packed().digits());
    }

    /** Returns whether the lines need so much room that {@link LibraryDocument} has to be sent too. */
    public static boolean needsLibrary(String document) {
        return document.contains(ScriptProgram.TERMINATE_WITH_LIBRARY.packed().digits());
    }

    private static void addParameters(CommandDocument document) {
        document.parameter(CommandParameters.GROUP)
                .put("allowedPattern", PLAIN_GROUP)
                .put("minChars", 1)
                .put("maxChars", LONGEST_GROUP);
        document.parameter(CommandParameters.HOOK).put("allowedPattern", "^[A-Za-z0-9_/-]{1," + LONGEST_HOOK + "}$");
        ArrayNode modes = document.parameter(CommandParameters.MODE)
                .put("default", CommandMode.DRAIN.toString())
                .putArray("allowedValues");
        Stream.of(CommandMode.values()).map(CommandMode::toString).forEach(modes::add);
        document.parameter(CommandParameters.DEADLINE).put("default", "0").put("allowedPattern", "^[0-9]{1,12}$");
        document.parameter(CommandParameters.GROUP_BASE64)
                .put("default", "")
                .put("allowedPattern", "^[A-Za-z0-9+/]*={0,2}$")
                .put("maxChars", LONGEST_GROUP_BASE64);
    }
}
