package dev.gracefuldrain.codegen;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.gracefuldrain.spec.Placement;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What everything is called in AWS. These names are stored in users' state, and a new hook name would release running
 * drains, so none may ever change. An {@code id} is an environment's key, or the key that it was renamed from.
 *
 * @param project empty, like {@code stack}, in a layout that was read back from AWS
 * @param owner the name of the fleet, or of a component that stands alone
 * @param stackPrefix of fixed length, so that one stack's prefix never matches another's names
 */
public record Layout(String project, String stack, String owner, Placement placement, String stackPrefix) {
    /** How the name of every rule, function, document and hook begins. */
    public static final String NAME_PREFIX = "graceful-drain-";

    /** Lambda logs to this, followed by the function's name. */
    public static final String FUNCTION_LOGS = "/aws/lambda/";

    /** With the stack part, this fills the 64 characters that a rule, function or role may have. */
    private static final int LONGEST_SLUG = 40;

    private static final Pattern NAME =
            Pattern.compile("(" + NAME_PREFIX + "[0-9a-f]{8})([-_])([a-z0-9_-]{1," + LONGEST_SLUG + "})");

    public Layout(String project, String stack, String owner, Placement placement) {
        this(project, stack, owner, placement, stackPrefix(project, stack));
    }

    public static String stackPrefix(String project, String stack) {
        return NAME_PREFIX + hash(project + "\0" + stack, 8);
    }

    /** Returns the stack's prefix, if a hook or a dispatcher of ours could have this name. */
    public static Optional<String> stackPrefixOf(String name) {
        return Optional.of(NAME.matcher(name)).filter(Matcher::matches).map(parts -> parts.group(1));
    }

    /** Returns the layout that has this {@link #scope}. It gives every name but the dispatcher's role's. */
    public static Optional<Layout> ofScope(String scope, Placement placement) {
        return Optional.of(NAME.matcher(scope))
                .filter(parts -> parts.matches() && parts.group(2).equals("_"))
                .map(parts -> new Layout("", "", parts.group(3), placement, parts.group(1)));
    }

    /** Names what all the owner's environments share, and is the metrics' {@code Stack} dimension. */
    public String scope() {
        return stackPrefix() + "_" + slug(owner);
    }

    public String hookPrefix() {
        return stackPrefix() + "-";
    }

    public String hook(String id) {
        return hookPrefix() + slug(id);
    }

    /** The group that {@code newGroup} creates. */
    public String newGroup(String id) {
        return hook(id);
    }

    /** The name of the rule and the function that serve this environment. */
    public String dispatcher(String id) {
        return shared() ? scope() : hook(id);
    }

    /** IAM is global, and a stack of the same name may be in another region. */
    public String dispatcherRole(String id, String region) {
        return NAME_PREFIX
                + hash(project + "\0" + stack + "\0" + region, 8)
                + dispatcher(id).substring(stackPrefix().length());
    }

    public String dispatcherLogGroup(String id) {
        return FUNCTION_LOGS + dispatcher(id);
    }

    /** Shared documents are named for their content, so that equal scripts share one document. */
    public String document(String id, String content) {
        return shared() ? sharedDocumentPrefix() + hash(content, 16) : hook(id);
    }

    /** Whoever may probe may send every document whose name begins as the others do, so this one begins otherwise. */
    public String quietDocument(String id) {
        return "quiet-" + hook(id);
    }

    /** All the owner's environments share it, and whoever may send every quiet document may send it. */
    public String quietLibraryDocument() {
        return "quiet-" + scope() + ".program";
    }

    /** It is named for its content, so that an upgrade keeps the old one for as long as a dispatcher sends it. */
    public String drainLibraryDocument() {
        return drainLibraryPrefix() + hash(ScriptProgram.library().digits(), 16);
    }

    /** No drain's document begins so, so the end of the library's command wakes no dispatcher. */
    public String drainLibraryPrefix() {
        return stackPrefix() + ".program." + slug(owner) + ".";
    }

    public String sharedDocumentPrefix() {
        return scope() + ".";
    }

    public String scriptLogGroup() {
        return "/graceful-drain/" + scope() + "/scripts";
    }

    public String deadLetterQueue() {
        return scope() + "-dead-letters";
    }

    public boolean shared() {
        return placement == Placement.SHARED;
    }

    /** Keeps the text as it is if every service accepts it. It must be lower case, since IAM's names ignore case. */
    public static String slug(String text) {
        String plain = Ascii.toLowerCase(text).replaceAll("[^a-z0-9_-]", "-");
        if (plain.equals(text) && text.length() <= LONGEST_SLUG) {
            return text;
        }
        return Ascii.truncate(plain, LONGEST_SLUG - 9, "") + "-" + hash(text, 8);
    }

    private static String hash(String text, int length) {
        return Hashing.sha256()
                .hashString(text, StandardCharsets.UTF_8)
                .toString()
                .substring(0, length);
    }
}
