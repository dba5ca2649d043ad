package dev.gracefuldrain.codegen;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Builds an SSM Command document that runs one script. */
final class CommandDocument {
    /** SSM's limit, which counts the values of the parameters too. */
    private static final int MOST_BYTES = 64 * 1024;

    private final ObjectNode document;
    private final ObjectNode parameters;

    CommandDocument(String description) {
        document = JsonNodeFactory.instance
                .objectNode()
                .put("schemaVersion", "2.2")
                .put("description", description);
        parameters = document.putObject("parameters");
    }

    ObjectNode parameter(String name) {
        return parameters.putObject(name).put("type", "String");
    }

    ObjectNode parameter(String name, String description) {
        return parameter(name).put("description", description);
    }

    /**
     * Adds the one step, and returns the document as JSON. The user's lines stay readable unless they would not fit
     * beside parameters of this size.
     */
    String running(String stepName, ScriptFile script, DrainSpec spec, int parameterBytes) {
        ArrayNode commands = addStep(stepName, spec.timing().stepTimeout());
        items(script.text()).forEach(commands::add);
        // Each of the user's lines has to fit in one environment variable too.
        if (bytes() + parameterBytes > MOST_BYTES && script.settings().length() <= MOST_BYTES) {
            for (String shorter : script.shorterTexts()) {
                if (bytes() + parameterBytes > MOST_BYTES) {
                    items(shorter).forEach(commands.removeAll()::add);
                }
            }
        }
        checkSize(spec, bytes());
        return document.toString();
    }

    /** Adds the one step of a script that has nothing of the user's, and returns the document as JSON. */
    String running(String stepName, String script, Duration timeout) {
        items(script).forEach(addStep(stepName, timeout)::add);
        checkState(
                bytes() <= MOST_BYTES,
                "the document of step %s has %s bytes, which SSM would refuse",
                stepName,
                bytes());
        return document.toString();
    }

    private ArrayNode addStep(String stepName, Duration timeout) {
        return document.putArray("mainSteps")
                .addObject()
                .put("action", "aws:runShellScript")
                .put("name", stepName)
                .putObject("inputs")
                .put("timeoutSeconds", timeout.toSeconds())
                .putArray("runCommand");
    }

    private int bytes() {
        return document.toString().getBytes(UTF_8).length;
    }

    /**
     * The agent joins the items with newlines. A placeholder is an item by itself, since inside a longer string the
     * agent turns a value's "$$" into "$". Other lines share items, which saves two bytes on each.
     */
    private static List<String> items(String script) {
        List<String> items = new ArrayList<>();
        List<String> run = new ArrayList<>();
        for (String line : script.lines().toList()) {
            if (!line.startsWith("{{")) {
                run.add(line);
                continue;
            }
            if (!run.isEmpty()) {
                items.add(String.join("\n", run));
                run.clear();
            }
            items.add(line);
        }
        items.add(String.join("\n", run));
        return items;
    }

    static void checkSize(DrainSpec spec, int bytes) {
        int excess = bytes - MOST_BYTES;
        if (excess > 0) {
            throw new InvalidValueException(
                    "steps",
                    spec.steps().stream().map(DrainStep::type).toList().toString(),
                    "make an SSM document that is " + excess + " bytes over the limit of 64 KB: move long command"
                            + " and after lines into a script on the instance, or use fewer steps");
        }
    }
}
