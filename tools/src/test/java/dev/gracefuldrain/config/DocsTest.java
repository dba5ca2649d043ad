package dev.gracefuldrain.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.spec.Quotas;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual to the product. */
class DocsTest {
    private static final Pattern YAML = Pattern.compile("(?ms)^ *```ya?ml\n(.*?)^ *```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(\\w+)` \\|.*\\| ?(.*?) ?\\|$");
    private static final Pattern LITERAL = Pattern.compile("`([^`\n]+)`");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("docs"));
                Stream<Path> examples = Files.walk(Path.of("examples"))) {
            return Stream.of(
                            Stream.of(
                                            "README.md",
                                            "CONTRIBUTING.md",
                                            "CHANGELOG.md",
                                            "scripts/drain/README.md",
                                            "lambda-handler/README.md",
                                            "tools/README.md")
                                    .map(Path::of),
                            docs,
                            examples)
                    .flatMap(files -> files)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    static List<Named<String>> blocks() throws IOException {
        List<Named<String>> blocks = new ArrayList<>();
        for (Path page : pages()) {
            YAML.matcher(Files.readString(page))
                    .results()
                    .forEach(block -> blocks.add(Named.of(
                            page.toString(), block.group(1).stripTrailing().stripIndent())));
        }
        return blocks;
    }

    /** A block is a whole stack file, or the keys of one environment. */
    @ParameterizedTest
    @MethodSource("blocks")
    void everyConfigBlockDeploys(String block) {
        RawConfig raw = block.lines().anyMatch("config:"::equals)
                ? StackFile.parse("block", block.getBytes(StandardCharsets.UTF_8))
                : Stacks.raw("defaults: {steps: nginx}\nenvironments:\n  example:\n" + block.indent(4));

        assertThat(MockedProgram.run("docs", raw).outputs().path("environments"))
                .isNotEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (!link.group(2).isEmpty()) {
                assertThat(Files.readAllLines(target).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(heading -> heading.toLowerCase(Locale.ROOT)
                                        .replaceAll("^#+ |[^\\w -]", "")
                                        .replace(' ', '-')))
                        .contains(link.group(2));
            }
        }
    }

    @Test
    void everyPageThatTheCodeNamesExists() {
        Run named = Run.in(
                Engine.CHECKOUT,
                "grep",
                "-rhoE",
                "docs/[a-z-]+\\.md",
                "src",
                "tools/src/main",
                "provider/src",
                "scripts/drain",
                "examples",
                "Dockerfile");

        assertThat(named.succeeded().out().lines().map(Path::of)).allMatch(Files::exists);
    }

    @Test
    void theReferenceListsEveryKeyAndNoOther() throws IOException {
        assertThat(defaults("An environment's keys")).containsOnlyKeys(Keys.ENVIRONMENT.names());
        assertThat(defaults("The stack's keys")).containsOnlyKeys(Keys.STACK.names());
        assertThat(defaults("Quotas")).containsOnlyKeys(Keys.QUOTAS.names());
        assertThat(literals(section("discover"))).containsAll(Keys.DISCOVERY_RULE.names());
        assertThat(literals(section("newGroup")))
                .containsAll(Keys.NEW_GROUP.names())
                .containsAll(Keys.BACKLOG.names());
    }

    @Test
    void writingOutEveryDocumentedDefaultChangesNothing() throws IOException {
        String entry = written(defaults("An environment's keys"));
        String stack = written(defaults("The stack's keys"));
        String plain = "environments:\n  shop:\n    after: sync\n";
        DeployedStack implicit = Stacks.deploy(plain);

        assertThat(entry).contains("timeout:", "afterTimeout:", "mode:", "onMissing:");
        assertThat(stack).contains("dispatcher:", "rolePath:", "logRetentionDays:");
        assertThat(Stacks.deploy(stack + plain + entry.indent(4))).isEqualTo(implicit);
        assertThat(StackConfig.parse(Stacks.raw(plain + entry.indent(4))))
                .isEqualTo(StackConfig.parse(Stacks.raw(plain)));
        assertThat(StackConfig.parse(Stacks.raw(plain + "quotas:\n"
                                + written(defaults("Quotas")).indent(2)))
                        .quotas(new Quotas(0, 0, 0, 0)))
                .isEqualTo(Quotas.defaults("us-east-1"));
    }

    private static String section(String heading) throws IOException {
        String page = Files.readString(Path.of("docs/configuration.md"));
        return page.substring(page.indexOf("\n## " + heading)).split("(?<=\n\n)#+ ", 2)[0];
    }

    /** The last cell of each row, by its key. */
    private static Map<String, String> defaults(String heading) throws IOException {
        Map<String, String> defaults = new LinkedHashMap<>();
        ROW.matcher(section(heading)).results().forEach(row -> defaults.put(row.group(1), row.group(2)));
        return defaults;
    }

    private static String written(Map<String, String> defaults) {
        StringBuilder yaml = new StringBuilder();
        defaults.forEach((key, cell) -> {
            if (LITERAL.matcher(cell).matches()) {
                yaml.append(key).append(": ").append(cell.replace("`", "")).append('\n');
            }
        });
        return yaml.toString();
    }

    private static List<String> literals(String text) {
        return LITERAL.matcher(text).results().map(literal -> literal.group(1)).toList();
    }
}
