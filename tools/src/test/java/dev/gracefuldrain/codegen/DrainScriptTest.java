package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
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
import org.junit.jupiter.params.provider.ValueSource;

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

    private static final Pattern FUNCTION = Pattern.compile("(?m)^(\\w+)\\(\\) \\{");

    static Stream<DrainStep> steps() {
        return EVERYTHING.steps().stream();
    }

    @Test
    void thePlanIsOnTheFirstScreen() {
        assertThat(DrainScript.of(EVERYTHING).lines().limit(24))
                .startsWith("#!/bin/bash")
                .containsSubsequence(
                        "readonly TIMEOUT=600 LAST_CALL=35 AFTER_TIMEOUT=300 HEARTBEAT_INTERVAL=120 RESULT=CONTINUE SPOT_SLACK=5",
                        "  add_step port port=8000",
                        "  add_step sidekiq optional=yes",
                        "  add_step process match='celery .* worker' signal=TERM");
    }

    @Test
    void aScriptHoldsOnlyWhatItsStepsNeed() {
        assertThat(DrainScript.of(DrainSpec.of(DrainStep.port(80))))
                .contains("port_busy()")
                .doesNotContain("nginx_find", "sidekiq_find", "pause_sqsd", "claim_units", "start_line", "run_after()");
    }

    @ParameterizedTest
    @MethodSource("steps")
    void aStepAloneBringsEveryFunctionThatItCalls(DrainStep step) {
        assertCallsNoneThatItLacks(DrainScript.of(DrainSpec.of(step)), functions(DrainScript.of(EVERYTHING)));
    }

    @Test
    void eachOutcomeHasTheDocumentedExitCodeAndNoneThatSsmTreatsSpecially() throws IOException {
        List<String> documented = Stream.concat(
                        exitCodesIn("docs/monitoring.md", "`(?<name>[a-z-]+)` \\| (?<code>\\d+) "),
                        exitCodesIn("docs/script.md", "(?<code>\\d+) \\| `(?<name>[a-z-]+)`"))
                .toList();
        String table = DrainScript.of(EVERYTHING).replaceFirst("(?s).*? EXIT_CODES=\\((.*?)\\).*", "$1");

        assertThat(Splitter.onPattern("\\s+").split(table.strip()))
                .containsExactlyInAnyOrderElementsOf(documented)
                .noneMatch(entry -> entry.matches(".*=(137|168|169|194)"));
    }

    static Stream<Named<String>> wholeScripts() {
        return Stream.of(Named.of("drain", DrainScript.of(EVERYTHING)), Named.of("quiet", QuietScript.of(EVERYTHING)));
    }

    @ParameterizedTest
    @MethodSource("steps")
    void aStepAloneBringsEveryFunctionThatItsQuietScriptCalls(DrainStep step) {
        assertCallsNoneThatItLacks(
                QuietScript.of(DrainSpec.of(step)),
                wholeScripts()
                        .flatMap(whole -> functions(whole.getPayload()).stream())
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("wholeScripts")
    void noPieceRedefinesAnothersFunction(String text) {
        assertThat(functions(text)).isNotEmpty().doesNotHaveDuplicates();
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(local|declare) -\\w*n",
                "wait -\\w",
                "(mapfile|readarray).* -d",
                "\\$\\{[^}]*@[A-Za-z]}",
                "\\[\\[ -v ",
                "EPOCH(SECONDS|REALTIME)|SRANDOM",
                "\\[-\\d+]\\+?=",
                "local -\\s",
                "%\\([^)]*\\)T'$"
            })
    void itUsesNothingThatCameAfterBash42(String feature) {
        wholeScripts().forEach(script -> assertThat(script.getPayload()).doesNotContainPattern("(?m)" + feature));
    }

    private static Stream<String> exitCodesIn(String page, String cells) throws IOException {
        return Files.readAllLines(Path.of(page)).stream()
                .map(Pattern.compile("\\| " + cells + ".*")::matcher)
                .filter(Matcher::matches)
                .map(row -> "[" + row.group("name") + "]=" + row.group("code"));
    }

    private static void assertCallsNoneThatItLacks(String script, List<String> allFunctions) {
        String code = script.replaceAll("(?m)^\\s*#.*", "");
        Set<String> words = Set.copyOf(Splitter.onPattern("\\W+").splitToList(code));
        List<String> own = functions(script);

        assertThat(allFunctions)
                .filteredOn(name -> name.contains("_") && !own.contains(name) && !code.contains("defined " + name))
                .noneMatch(words::contains);
    }

    private static List<String> functions(String script) {
        return FUNCTION.matcher(script).results().map(match -> match.group(1)).toList();
    }
}
