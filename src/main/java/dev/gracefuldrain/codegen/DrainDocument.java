package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.InvalidValueException;

/** The SSM Command document that carries the drain script. It depends on the spec alone. */
public final class DrainDocument {
    static final String PURPOSE = "Lets an instance finish its work before Auto Scaling terminates it.";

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
        CommandDocument document = new CommandDocument(PURPOSE);
        addParameters(document);
        return document.running("drain", DrainScript.of(spec), spec, PARAMETER_BYTES);
    }

    private static void addParameters(CommandDocument document) {
        document.parameter(CommandParameters.GROUP, "The Auto Scaling group.")
                .put("allowedPattern", PLAIN_GROUP)
                .put("minChars", 1)
                .put("maxChars", LONGEST_GROUP);
        document.parameter(CommandParameters.HOOK, "The lifecycle hook.")
                .put("allowedPattern", "^[A-Za-z0-9_/-]{1," + LONGEST_HOOK + "}$");
        document.parameter(CommandParameters.MODE, "probe changes nothing.")
                .put("default", "drain")
                .putArray("allowedValues")
                .add("drain")
                .add("spot")
                .add("probe");
        document.parameter(
                        CommandParameters.DEADLINE, "When waiting ends, in epoch seconds. 0 is the timeout from now.")
                .put("default", "0")
                .put("allowedPattern", "^[0-9]{1,12}$");
        document.parameter(CommandParameters.GROUP_BASE64, "For a name that GroupName cannot hold.")
                .put("default", "")
                .put("allowedPattern", "^[A-Za-z0-9+/]*={0,2}$")
                .put("maxChars", LONGEST_GROUP_BASE64);
    }
}
