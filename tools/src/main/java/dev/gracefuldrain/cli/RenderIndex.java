package dev.gracefuldrain.cli;

import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.Text;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The page that says what each file of {@code render} is. */
final class RenderIndex {
    private static final Map<String, String> IN_EACH_FOLDER = ImmutableMap.of(
            "drain.sh", "The script that runs as root on an instance: its settings, and the packed program",
            "document.json", "The SSM document that carries the script",
            "event-pattern.json", "The events that wake the dispatcher",
            "dispatcher-policy.json", "What the dispatcher's role may do",
            "instance-policy.json",
                    "What the instances' role needs. Attach it yourself if there is no attachPolicyToRole");

    private static final String PROGRAM = """

            ## The program

            Every script holds the program in [%1$s](%1$s), version %2$s, with its comments and docstrings blanked.
            A drain's log and `doctor` give the SHA-256 of the packed bytes.

            | In | SHA-256 |
            |---|---|
            | `drain.sh`, `document.json`, unless long lines leave room for only a part | `%3$s` |
            | `quiet.sh`, `quiet-document.json`, a deploy's hooks | `%4$s` |
            | `quiet-program-document.json`, `program-document.json`, a deploy's hooks: the library, whose checksum the row above includes | `%5$s` |

            This prints each document's checksum, and fails unless its program has the source's syntax tree and line numbers:

            ```sh
            python3 %1$sverify.py */*document.json
            ```

            ## The environments
            """;

    private RenderIndex() {}

    /** An environment's folder may have the usual name, and macOS ignores case. */
    static String name(List<Environment> environments) {
        String name = "index.md";
        while (environments.stream().map(Environment::key).anyMatch(name::equalsIgnoreCase)) {
            name = "_" + name;
        }
        return name;
    }

    static String of(String stack, List<Environment> environments, Collection<String> files) {
        StringBuilder page = new StringBuilder("""
                # What stack %s would deploy

                `graceful-drain render` wrote this from the config alone. The account's id, and the groups of Beanstalk
                environments, are made up.

                | File | Is |
                |---|---|
                | [resources.json](resources.json) | Every resource that `pulumi up` would register, with its inputs |
                """.formatted(cell(stack)));
        files.stream()
                .filter(file -> !file.contains("/") && !file.equals("resources.json"))
                .forEach(file -> page.append(
                        "| [%1$s](%1$s) | A managed policy, for rights that do not fit in a role's own policy |\n"
                                .formatted(file)));
        IN_EACH_FOLDER.forEach((file, meaning) -> page.append("| `KEY/" + file + "` | " + meaning + " |\n"));
        if (files.stream().anyMatch(file -> file.endsWith("/quiet.sh"))) {
            page.append(
                    "| `KEY/quiet.sh`, `KEY/quiet-document.json` | With allowQuiet: the script of quiet and resume, and its document |\n");
            page.append(
                    "| `KEY/quiet-program-document.json` | The stack's document that is sent before that one, with the rest of its program |\n");
        }
        if (files.stream().anyMatch(file -> file.endsWith("/program-document.json"))) {
            page.append(
                    "| `KEY/program-document.json` | With very long lines: the library, which is sent beside a drain's document |\n");
        }
        page.append(PROGRAM.formatted(
                Rendering.SOURCE,
                ScriptProgram.version(),
                ScriptProgram.TERMINATE.packed().checksum(),
                ScriptProgram.STAY.packed().checksum(),
                ScriptProgram.library().checksum()));
        page.append("\n| Key | Target | Mode | Steps | Timeout |\n|---|---|---|---|---|\n");
        environments.forEach(environment -> page.append(row(environment)));
        return page.toString();
    }

    private static String row(Environment environment) {
        return "| [%1$s](%1$s/) | %2$s | %3$s | %4$s | %5$s |\n"
                .formatted(
                        environment.key(),
                        environment
                                .existing()
                                .map(ref -> ref.kind() + " " + cell(ref.name()))
                                .orElse("a new group"),
                        environment.settings().mode().name().toLowerCase(Locale.ROOT),
                        environment.spec().steps().stream().map(DrainStep::type).collect(Collectors.joining(", ")),
                        Durations.format(environment.spec().timing().timeout()));
    }

    /** Keeps a user's text from becoming Markdown. */
    private static String cell(String text) {
        return Text.show(text).replaceAll("[\\\\`*_\\[\\]<>|&~]", "\\\\$0");
    }
}
