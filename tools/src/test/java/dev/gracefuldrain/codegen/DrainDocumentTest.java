package dev.gracefuldrain.codegen;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.operations.deployed.DocumentPlan;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.Timing;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DrainDocumentTest {
    private static final DrainSpec SPEC = DrainScriptTest.EVERYTHING;

    @Test
    void itRunsTheScriptInOneStep() throws IOException {
        JsonNode document = parse(SPEC);

        assertThat(document.path("schemaVersion").asText()).isEqualTo("2.2");
        assertThat(document.path("mainSteps")).hasSize(1);
        assertThat(document.at("/mainSteps/0/name").asText()).isEqualTo("drain");
        assertThat(String.join("\n", items(document)) + "\n")
                .isEqualTo(DrainScript.of(SPEC).text());
    }

    @Test
    void onlyTheGroupAndTheHookHaveNoDefault() throws IOException {
        assertThat(parse(SPEC).path("parameters").properties())
                .filteredOn(parameter -> !parameter.getValue().has("default"))
                .extracting(Map.Entry::getKey)
                .containsExactly("GroupName", "HookName");
    }

    @Test
    void everyDoubleBraceIsADeclaredParameterAloneInItsItem() throws IOException {
        JsonNode document = parse(SPEC);

        assertThat(items(document))
                .filteredOn(item -> item.contains("{{"))
                .containsExactlyInAnyOrderElementsOf(document.path("parameters")
                        .propertyStream()
                        .map(parameter -> "{{ " + parameter.getKey() + " }}")
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\nb", "a\n", "END\tPARAMETERS", "{{ssm:/secret}}", "a{{", "{{{"})
    void noParameterTakesAValueThatCouldEndTheHereDocumentOrReadAParameter(String value) throws IOException {
        for (JsonNode parameter : parse(SPEC).path("parameters")) {
            if (!parameter.has("allowedValues")) {
                String pattern = parameter.required("allowedPattern").asText();
                assertThat(value).doesNotMatch(pattern);
                // The agent checks again, unanchored, with Go's engine.
                assertThat(com.google.re2j.Pattern.compile(pattern)
                                .matcher(value)
                                .find())
                        .isFalse();
            }
        }
    }

    @Test
    void theStepOutlastsALongTimeoutWithItsLastCallAndAfter() throws IOException {
        DrainSpec spec = SPEC.withTiming(Timing.of(Duration.ofHours(2), Optional.empty(), Duration.ofMinutes(5)));

        assertThat(parse(spec).at("/mainSteps/0/inputs/timeoutSeconds").asInt()).isGreaterThan(7200 + 35 + 300);
    }

    @Test
    void bothDocumentsFitWithEveryStepTypeAndSixteenKilobytesOfShellLines() throws IOException {
        List<DrainStep> steps = new ArrayList<>(SPEC.steps());
        String lines = shellLines(16 * 1024);
        steps.add(DrainStep.command(lines.substring(0, 8192), lines.substring(8192)));
        DrainSpec spec = SPEC.withSteps(steps);

        int names = DrainDocument.parameterBytes(
                "awseb-e-abcdefghij-stack-AWSEBAutoScalingGroup-ABCDEFGHIJKL",
                "graceful-drain-production-billing-workers");
        for (String document : List.of(DrainDocument.of(spec, names), QuietDocument.of(spec, "library"))) {
            assertThat(document).hasSizeLessThan(64 * 1024).matches(not(DrainDocument::needsLibrary));
            assertThat(DocumentPlan.steps(Stacks.json(document)).orElseThrow())
                    .last()
                    .isEqualTo(Iterables.getLast(steps));
        }
    }

    @Test
    void sixteenKilobytesThatDoNotCompressFitBesideTheLibrary() {
        String line = Stacks.noise(16 * 1024);
        DrainSpec spec = SPEC.withAfter(List.of(line), Duration.ofMinutes(1));

        assertThat(DrainDocument.of(spec)).contains(line).matches(DrainDocument::needsLibrary);
    }

    @Test
    void aFewLinesStayReadable() {
        assertThat(DrainDocument.of(SPEC))
                .contains("celery .* worker", "aws s3 sync")
                .matches(DrainDocument::hasProbe);
        assertThat(QuietDocument.of(SPEC, "library")).contains("celery .* worker", "docker kill -s USR1 app");
    }

    @Test
    void theLargestDocumentThatIsAcceptedLeavesRoomForItsParameters() {
        String noise = Stacks.noise(64 * 1024);
        String largest = "";
        for (int length = 0, step = 32_768; step >= 64; step /= 2) {
            try {
                largest = DrainDocument.of(
                        SPEC.withAfter(List.of(noise.substring(0, length + step)), Duration.ofMinutes(1)),
                        DrainDocument.parameterBytes("\uD83D\uDE00".repeat(255), "h".repeat(255)));
                length += step;
            } catch (InvalidValueException refusal) {
                assertThat(refusal).hasMessageContainingAll("steps", "64 KB");
            }
        }

        assertThat(64 * 1024 - largest.length()).isBetween(255 * 4 + 255, 2_000);
        assertThat(DrainDocument.hasProbe(largest)).isFalse();
    }

    /** Returns lines as a team writes them: a few commands, over many services and folders. */
    private static String shellLines(int length) {
        List<String> forms = List.of(
                "aws s3 sync /var/log/%1$s/%2$s \"s3://company-logs/$AWS_SSM_INSTANCE_ID/%1$s-%3$d\" --only-show-errors",
                "systemctl is-active --quiet %1$s-%2$s.service && echo \"%1$s is still up\" >&2",
                "curl --silent --fail --max-time %3$d -X POST http://127.0.0.1:8%3$d/admin/%2$s/pause",
                "test \"$(redis-cli -n %3$d llen queue:%1$s:%2$s)\" -eq 0 || exit 1",
                "docker exec %1$s bin/rails runner '%2$s.flush!' 2>&1 | logger -t drain-%3$d",
                "tar -czf /tmp/%1$s-$(date +%%s).tgz -C /srv/%1$s %2$s");
        List<String> names =
                List.of("billing checkout search mailer images reports exports imports webhooks ledger catalog audit"
                        .split(" ", -1));
        Random random = new Random(1);
        StringBuilder lines = new StringBuilder();
        while (lines.length() < length) {
            lines.append(forms.get(random.nextInt(forms.size()))
                            .formatted(
                                    names.get(random.nextInt(names.size())),
                                    names.get(random.nextInt(names.size())),
                                    random.nextInt(1000)))
                    .append('\n');
        }
        return lines.substring(0, length);
    }

    private static JsonNode parse(DrainSpec spec) throws IOException {
        return new ObjectMapper().readTree(DrainDocument.of(spec));
    }

    private static List<String> items(JsonNode document) {
        return document.at("/mainSteps/0/inputs/runCommand")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }
}
