package dev.gracefuldrain.operations.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import dev.gracefuldrain.codegen.Packed;
import dev.gracefuldrain.codegen.ScriptFile;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.spec.DrainStep;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a deployed document's script back. Documents of the first two formats have their steps as lines of bash. */
public final class DocumentPlan {
    private static final Pattern STEP = Pattern.compile("  add_step (\\w+)(.*)");

    /** The parts of a word are plain text, text in quotes, an escaped quote, and escaped bytes. */
    private static final Pattern PART =
            Pattern.compile("([\\w./:@+,-]++)|'([^']*+)'|\\\\(')|\\$'((?:\\\\n|\\\\x\\p{XDigit}{2})++)'");

    private static final Pattern OPTION = Pattern.compile(" (\\w+)=((?:" + PART.pattern() + ")++)");

    private DocumentPlan() {}

    /** Returns nothing if there is no plan, or if it has a step or an option that this version does not know. */
    public static Optional<List<DrainStep>> steps(JsonNode document) {
        ObjectNode entry = JsonNodeFactory.instance.objectNode().put("autoScalingGroup", "any");
        String script = script(document);
        JsonNode steps = settings(script).map(found -> found.path("steps")).orElseGet(() -> stepsInBash(script));
        entry.set("steps", steps);
        try {
            return steps.isEmpty()
                    ? Optional.empty()
                    : Optional.of(DeployedEnvironment.asConfig(entry).spec().steps());
        } catch (ConfigException e) {
            return Optional.empty();
        }
    }

    /** The version that made a document, and the checksum of its program, which version 0.1.0 did not have. */
    public record Identity(String version, Optional<String> checksum) {
        /** In the words of the script's log. */
        @Override
        public String toString() {
            return "graceful-drain " + version
                    + checksum.map(sum -> ", program sha256 " + sum).orElse("");
        }
    }

    public static Optional<Identity> identity(JsonNode document) {
        String script = script(document);
        return settings(script)
                .map(settings -> new Identity(
                        settings.path("version").asText(),
                        ScriptFile.section(script, ScriptFile.PROGRAM).map(program -> new Packed(program).checksum())))
                .or(() -> Optional.of(new Identity("0.1.0", Optional.empty()))
                        .filter(old -> !stepsInBash(script).isEmpty()));
    }

    public static String script(JsonNode document) {
        return Streams.stream(document.at("/mainSteps/0/inputs/runCommand"))
                .map(JsonNode::asText)
                .collect(Collectors.joining("\n", "", "\n"));
    }

    private static Optional<JsonNode> settings(String script) {
        try {
            Optional<String> packed = ScriptFile.section(script, ScriptFile.PACKED_SETTINGS);
            String json = packed.isPresent()
                    ? new Packed(packed.get()).text()
                    : ScriptFile.section(script, ScriptFile.SETTINGS).orElse("");
            return Optional.of(new ObjectMapper().readTree(json)).filter(JsonNode::isObject);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static JsonNode stepsInBash(String script) {
        ArrayNode steps = JsonNodeFactory.instance.arrayNode();
        script.lines()
                .dropWhile(line -> !line.equals("plan() {"))
                .takeWhile(line -> !line.equals("}"))
                .map(STEP::matcher)
                .filter(Matcher::matches)
                .forEach(line -> {
                    ObjectNode step = steps.addObject().put("type", line.group(1));
                    OPTION.matcher(line.group(2))
                            .results()
                            .forEach(option -> step.put(option.group(1), unquote(option.group(2))));
                });
        return steps;
    }

    private static String unquote(String word) {
        StringBuilder text = new StringBuilder();
        for (Matcher part = PART.matcher(word); part.find(); ) {
            if (part.group(4) != null) {
                String hex = part.group(4).replace("\\n", "0a").replace("\\x", "");
                text.append(new String(HexFormat.of().parseHex(hex), UTF_8));
            } else {
                text.append(part.group(part.group(1) != null ? 1 : part.group(2) != null ? 2 : 3));
            }
        }
        return text.toString();
    }
}
