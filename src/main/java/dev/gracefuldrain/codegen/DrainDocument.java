package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.ArrayList;
import java.util.List;

/** The SSM Command document that carries the drain script. It depends on the spec alone. */
public final class DrainDocument {
    /** SSM's limit, which counts the values of the parameters too. */
    private static final int MOST_BYTES = 64 * 1024;

    /** A group's name has up to 255 characters of up to four bytes, and the agent counts bytes. */
    private static final int LONGEST_GROUP = 255 * 4;

    private static final int LONGEST_GROUP_BASE64 = LONGEST_GROUP / 3 * 4;
    private static final int LONGEST_HOOK = 255;

    /** The group comes in one form or the other. The rest is for Mode, Deadline and the parameters' names. */
    private static final int PARAMETER_BYTES = LONGEST_GROUP_BASE64 + LONGEST_HOOK + 128;

    /** No control character, and no brace after a brace. Go checks it too, so it has no lookaround. */
    private static final String PLAIN_GROUP = "^(\\{?[^{\\x00-\\x1f\\x7f])*\\{?$";

    private DrainDocument() {}

    /**
     * The document as JSON.
     *
     * @throws InvalidValueException if SSM would refuse it for its size
     */
    public static String of(DrainSpec spec) {
        ObjectNode document = JsonNodeFactory.instance
                .objectNode()
                .put("schemaVersion", "2.2")
                .put("description", "Lets an instance finish its work before Auto Scaling terminates it.");
        addParameters(document.putObject("parameters"));
        ArrayNode commands = document.putArray("mainSteps")
                .addObject()
                .put("action", "aws:runShellScript")
                .put("name", "drain")
                .putObject("inputs")
                .put("timeoutSeconds", spec.timing().stepTimeout().toSeconds())
                .putArray("runCommand");
        items(DrainScript.packed(spec)).forEach(commands::add);
        String json = document.toString();
        checkSize(spec, json);
        return json;
    }

    private static void addParameters(ObjectNode parameters) {
        parameter(parameters, CommandParameters.GROUP, "The Auto Scaling group.")
                .put("allowedPattern", PLAIN_GROUP)
                .put("minChars", 1)
                .put("maxChars", LONGEST_GROUP);
        parameter(parameters, CommandParameters.HOOK, "The lifecycle hook.")
                .put("allowedPattern", "^[A-Za-z0-9_/-]{1," + LONGEST_HOOK + "}$");
        parameter(parameters, CommandParameters.MODE, "probe only reports what a drain would find.")
                .put("default", "drain")
                .putArray("allowedValues")
                .add("drain")
                .add("spot")
                .add("probe");
        parameter(
                        parameters,
                        CommandParameters.DEADLINE,
                        "When waiting ends, in epoch seconds. 0 is the timeout from now.")
                .put("default", "0")
                .put("allowedPattern", "^[0-9]{1,12}$");
        parameter(parameters, CommandParameters.GROUP_BASE64, "Replaces GroupName, for a name that it cannot hold.")
                .put("default", "")
                .put("allowedPattern", "^[A-Za-z0-9+/]*={0,2}$")
                .put("maxChars", LONGEST_GROUP_BASE64);
    }

    private static ObjectNode parameter(ObjectNode parameters, String name, String description) {
        return parameters.putObject(name).put("type", "String").put("description", description);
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

    private static void checkSize(DrainSpec spec, String json) {
        int excess = json.getBytes(UTF_8).length + PARAMETER_BYTES - MOST_BYTES;
        if (excess > 0) {
            throw new InvalidValueException(
                    "steps",
                    spec.steps().stream().map(DrainStep::type).toList().toString(),
                    "make an SSM document that is " + excess + " bytes over the limit of 64 KB: move long command"
                            + " and after lines into a script on the instance, or use fewer steps");
        }
    }
}
