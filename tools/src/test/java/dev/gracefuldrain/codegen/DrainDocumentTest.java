package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.Timing;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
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
        assertThat(String.join("\n", items(document)) + "\n").isEqualTo(DrainScript.packed(SPEC));
    }

    @Test
    void thePlanStaysReadableAndThePackedPartIsTheRenderedScriptWithShortNames() throws IOException {
        List<String> parts = Splitter.onPattern("\npacked='|'\n\n# ---- unpack").splitToList(DrainScript.packed(SPEC));
        byte[] packed = Base64.getDecoder().decode(parts.get(1));
        String unpacked = new String(new GZIPInputStream(new ByteArrayInputStream(packed)).readAllBytes(), UTF_8);

        assertThat(parts.get(0)).contains("add_step process match='celery .* worker'", "aws s3 sync");
        assertThat(code(parts.get(0) + unpacked)).isEqualTo(code(DrainScript.of(SPEC)));
        assertThat(Arrays.copyOfRange(packed, 4, 8)).as("gzip's time stamp").containsOnly(0);
    }

    private static List<String> code(String script) {
        return script.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .flatMap(Splitter.onPattern(";? ")::splitToStream)
                .map(word -> word.replaceAll("\\w*_\\w+|\\b[A-Za-z][a-z]\\b", "NAME"))
                .toList();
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
    void everyStepTypeTogetherLeavesSixteenKilobytesForTheUsersLines() {
        assertThat(DrainDocument.of(SPEC.withAfter(List.of("x".repeat(16 * 1024)), Duration.ofMinutes(1))))
                .hasSizeLessThan(64 * 1024);
    }

    @Test
    void aDocumentThatOnlyItsParametersWouldPushOverTheLimitIsRefused() {
        int room = 64 * 1024
                - DrainDocument.of(SPEC.withAfter(List.of("x"), Duration.ofMinutes(1)))
                        .length();
        DrainSpec spec = SPEC.withAfter(List.of("x".repeat(room - 1_000)), Duration.ofMinutes(1));

        assertThatThrownBy(() -> DrainDocument.of(spec))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContainingAll("steps", "64 KB");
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
