package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jzlib.Deflater;
import com.jcraft.jzlib.GZIPOutputStream;
import com.jcraft.jzlib.JZlib;
import dev.gracefuldrain.spec.DrainSpec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The bash script that drains an instance, with a placeholder for each of {@link DrainDocument}'s parameters. Its head
 * is the environment's own. The rest is fixed, and holds only the step types that the spec uses.
 */
public final class DrainScript {
    private static final List<String> CORE = List.of(
            "shell.sh",
            "parameters.sh",
            "log.sh",
            "pids.sh",
            "clock.sh",
            "state.sh",
            "takeover.sh",
            "outcome.sh",
            "metadata.sh",
            "autoscaling.sh",
            "evidence.sh",
            "heartbeat.sh",
            "table.sh",
            "catalog.sh",
            "steps.sh",
            "loop.sh",
            "probe.sh");

    /** A fleet has many environments, and few combinations of step types. */
    private static final Map<List<String>, String> PACKED = new ConcurrentHashMap<>();

    private DrainScript() {}

    /** Returns the script for a person to read. */
    public static String of(DrainSpec spec) {
        return head(spec) + fixedPart(pieces(spec));
    }

    /** Returns the same script with its fixed part packed, which is how it fits an SSM document. */
    static String packed(DrainSpec spec) {
        return head(spec) + "\npacked='" + PACKED.computeIfAbsent(pieces(spec), DrainScript::pack) + "'\n"
                + ScriptPieces.join(List.of("unpack.sh"));
    }

    private static String head(DrainSpec spec) {
        return ScriptPlan.of(spec) + ScriptPieces.join(List.of("placeholders.sh"));
    }

    private static List<String> pieces(DrainSpec spec) {
        List<String> pieces = new ArrayList<>(CORE);
        spec.steps().stream().map(step -> step.type() + ".sh").distinct().forEach(pieces::add);
        if (!spec.after().isEmpty()) {
            pieces.add("after.sh");
        }
        return pieces;
    }

    private static String fixedPart(List<String> pieces) {
        return ScriptPieces.join(pieces) + CatalogTable.TEXT + ScriptPieces.join(List.of("main.sh"));
    }

    /** The JDK compresses with the machine's zlib, whose bytes differ between builds, and doctor compares documents. */
    private static String pack(List<String> pieces) {
        String code = fixedPart(pieces).replaceAll("(?m)^ *(#.*)?\n|^ +", "");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(
                bytes, new Deflater(JZlib.Z_BEST_COMPRESSION, JZlib.MAX_WBITS, 9, JZlib.W_GZIP), 8192, true)) {
            gzip.write(code.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
