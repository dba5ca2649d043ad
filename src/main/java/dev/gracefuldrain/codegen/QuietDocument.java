package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.InvalidValueException;

/** The SSM Command document of the {@code quiet} and {@code resume} commands. */
public final class QuietDocument {
    private static final String PURPOSE =
            "Lets this instance's background workers finish their jobs, and brings them back later.";
    private static final int PARAMETER_BYTES = 64;

    private QuietDocument() {}

    /**
     * Returns the document as JSON. Sent with its defaults, it resumes.
     *
     * @param libraryDocument the name of the {@link LibraryDocument}, which the script asks for if that was not sent
     * @throws InvalidValueException if SSM would refuse it for its size
     */
    public static String of(DrainSpec spec, String libraryDocument) {
        CommandDocument document = new CommandDocument(PURPOSE);
        document.parameter(QuietCommand.MODE, "quiet stops the workers from taking jobs, and resume undoes that.")
                .put("default", QuietCommand.RESUME_MODE)
                .putArray("allowedValues")
                .add(QuietCommand.QUIET_MODE)
                .add(QuietCommand.RESUME_MODE);
        document.parameter(QuietCommand.UNTIL, "When the workers come back by themselves, in epoch seconds.")
                .put("default", "0")
                .put("allowedPattern", "^[0-9]{1,12}$");
        return document.running("quiet", QuietScript.of(spec, libraryDocument), spec, PARAMETER_BYTES);
    }
}
