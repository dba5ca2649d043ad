package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** docs/commands.md says what {@code --help} says, and no released command or flag has gone. */
class CommandsPageTest {
    private static final Path PAGE = Path.of("docs/commands.md");

    /** The page is written by hand up to here. */
    private static final String GENERATED_FROM = "\n## Shared flags\n";

    private final CommandLine main = Main.commandLine();
    private final List<CommandSpec> commands = main.getSubcommands().values().stream()
            .map(CommandLine::getCommandSpec)
            .toList();

    @Test
    void thePageHasEachCommandsHelp() throws IOException {
        String page = Files.readString(PAGE);
        Stream<ArgSpec> shared =
                commands.stream().flatMap(CommandsPageTest::arguments).filter(this::isShared);
        String wanted = page.substring(0, page.indexOf(GENERATED_FROM))
                + GENERATED_FROM
                + table(shared)
                + commands.stream().map(this::section).collect(joining());
        Path copy = Files.writeString(Files.createDirectories(Path.of("target")).resolve("commands.md"), wanted);

        assertThat(PAGE)
                .as("to bring the page up to date: cp %s %s", copy, PAGE)
                .hasSameTextualContentAs(copy);
    }

    @Test
    void everyReleasedCommandKeepsItsFlags() throws IOException {
        assertThat(Files.readAllLines(Path.of("tools/src/test/resources/names/commands.txt")))
                .isNotEmpty()
                .allSatisfy(line -> {
                    List<String> words = Splitter.on(' ').splitToList(line);
                    assertThat(main.getSubcommands()).containsKey(words.get(0));
                    assertThat(main.getSubcommands()
                                    .get(words.get(0))
                                    .getCommandSpec()
                                    .optionsMap()
                                    .keySet())
                            .containsAll(words.subList(1, words.size()));
                });
    }

    private String section(CommandSpec command) {
        UsageMessageSpec usage = command.usageMessage();
        String shared = arguments(command)
                .filter(this::isShared)
                .map(each -> "`" + ((OptionSpec) each).longestName() + "`")
                .collect(joining(", "));
        return "\n## " + command.name() + "\n"
                + paragraph(text(usage.header()) + " " + text(usage.description()))
                + table(arguments(command).filter(each -> !isShared(each)))
                + paragraph((shared.isEmpty() ? "" : "Also takes " + shared + ". ") + text(usage.footer()));
    }

    private boolean isShared(ArgSpec argument) {
        return argument.isOption()
                && commands.stream()
                                .flatMap(CommandsPageTest::arguments)
                                .filter(other -> row(other).equals(row(argument)))
                                .count()
                        > 1;
    }

    private static Stream<ArgSpec> arguments(CommandSpec command) {
        return command.args().stream()
                .filter(each -> !each.hidden() && !(each instanceof OptionSpec option && option.usageHelp()));
    }

    private static String table(Stream<ArgSpec> arguments) {
        String rows = arguments.map(CommandsPageTest::row).distinct().collect(joining());
        return rows.isEmpty() ? "" : "\n| Argument | Meaning |\n|---|---|\n" + rows;
    }

    private static String row(ArgSpec argument) {
        String name = argument instanceof OptionSpec option
                ? String.join("`, `", option.names()) + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
                : argument.paramLabel();
        return "| `" + name + "` | " + (argument.required() ? "Required. " : "")
                + text(argument.description()).replace("|", "\\|") + " |\n";
    }

    private static String paragraph(String text) {
        return text.isBlank() ? "" : "\n" + text.strip() + "\n";
    }

    /** Flags are marked as code, since Markdown may turn two hyphens into a dash. */
    private static String text(String[] lines) {
        return String.join(" ", lines)
                .replace("%n", " ")
                .replaceAll("\\s+", " ")
                .replaceAll("--[a-z][a-z-]*", "`$0`")
                .strip();
    }
}
