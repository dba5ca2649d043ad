package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DrainScriptTest {
    static final DrainSpec EVERYTHING = DrainSpec.of(
                    DrainStep.beanstalkWorker(5000),
                    DrainStep.nginx("/run/nginx.pid"),
                    DrainStep.port(8000),
                    DrainStep.sidekiq().asOptional(),
                    DrainStep.processMatching("celery .* worker"),
                    DrainStep.systemd("web"),
                    DrainStep.docker(),
                    DrainStep.auto(),
                    DrainStep.command(
                            "docker kill -s USR1 app", "docker inspect -f '{{.State.Status}}' app | grep -q exited"))
            .withAfter(List.of("aws s3 sync /var/log/app \"s3://logs/$AWS_SSM_INSTANCE_ID\""), Duration.ofMinutes(5));

    @Test
    void theSettingsAreOnTheFirstScreen() {
        assertThat(DrainScript.of(EVERYTHING).text().lines().limit(24))
                .startsWith("#!/bin/bash -p")
                .containsSubsequence(
                        "\"timeout\": 600, \"last_call\": 35, \"after_timeout\": 300, \"heartbeat_interval\": 120,"
                                + " \"spot_slack\": 5, \"result\": \"CONTINUE\",",
                        "  {\"type\": \"port\", \"port\": \"8000\"},",
                        "  {\"type\": \"sidekiq\", \"optional\": \"yes\"},",
                        "  {\"type\": \"process\", \"match\": \"celery .* worker\", \"signal\": \"TERM\"},");
    }

    @Test
    void eachOutcomeHasTheDocumentedExitCodeAndNoneThatSsmTreatsSpecially() throws IOException {
        List<String> documented = Stream.concat(
                        exitCodesIn("docs/operating.md", "`(?<name>[a-z-]+)` \\| (?<code>\\d+) "),
                        exitCodesIn("scripts/drain/README.md", "(?<code>\\d+) \\| `(?<name>[a-z-]+)`"))
                .toList();
        JsonNode table = Stacks.json(ScriptProgram.TERMINATE.sources().get("drain.modes.terminate.exits.json"));

        assertThat(table.propertyStream().map(exit -> "[" + exit.getKey() + "]=" + exit.getValue()))
                .containsExactlyInAnyOrderElementsOf(documented)
                .noneMatch(entry -> entry.matches(".*=(137|168|169|194)"));
    }

    static Stream<Named<String>> wholeScripts() {
        return Stream.of(
                Named.of("drain", DrainScript.of(EVERYTHING).text()),
                Named.of("quiet", QuietScript.of(EVERYTHING, "library").text()),
                Named.of("library", LibraryDocument.script()));
    }

    @ParameterizedTest
    @MethodSource("wholeScripts")
    @Execution(ExecutionMode.CONCURRENT)
    void theWholeScriptPassesShellcheck(String text, @TempDir Path folder) throws IOException, InterruptedException {
        Path script = Files.writeString(folder.resolve("script.sh"), text);

        Process check = new ProcessBuilder(Programs.require("shellcheck").toString(), script.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(check.getInputStream()).asString(UTF_8).isEmpty();
        assertThat(check.waitFor()).isZero();
    }

    private static Stream<String> exitCodesIn(String page, String cells) throws IOException {
        return Files.readAllLines(Path.of(page)).stream()
                .map(Pattern.compile("\\| " + cells + ".*")::matcher)
                .filter(Matcher::matches)
                .map(row -> "[" + row.group("name") + "]=" + row.group("code"));
    }
}
