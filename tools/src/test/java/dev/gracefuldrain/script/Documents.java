package dev.gracefuldrain.script;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.codegen.LibraryDocument;
import dev.gracefuldrain.codegen.QuietDocument;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.testing.Stacks;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a generated document as SSM does. */
final class Documents {
    static final String LIBRARY_DOCUMENT = "quiet-graceful-drain-test.program";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{ (\\w+) }}");

    private Documents() {}

    static JsonNode parse(DrainSpec spec) {
        try {
            return new ObjectMapper().readTree(DrainDocument.of(spec));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The file that the agent would write. Fails on a value that the document refuses, or a stray "{{". */
    static String script(DrainSpec spec, Map<String, String> values) {
        JsonNode document = parse(spec);
        return document.at("/mainSteps/0/inputs/runCommand")
                .valueStream()
                .map(item -> fill(item.asText(), document.path("parameters"), values))
                .collect(joining("\n", "", "\n"));
    }

    /** The same for the document that quiets and resumes, whose placeholders stand inside a line. */
    static String quietScript(DrainSpec spec, Map<String, List<String>> values) {
        JsonNode document = Stacks.json(QuietDocument.of(spec, LIBRARY_DOCUMENT));
        Map<String, String> given = Maps.transformValues(values, value -> value.get(0));
        return document.at("/mainSteps/0/inputs/runCommand")
                .valueStream()
                .map(item -> PLACEHOLDER
                        .matcher(item.asText())
                        .replaceAll(name -> fill(name.group(), document.path("parameters"), given)))
                .collect(joining("\n", "", "\n"));
    }

    /** The same for the document that is sent before that one. */
    static String libraryScript() {
        JsonNode document = Stacks.json(LibraryDocument.text());
        return document.at("/mainSteps/0/inputs/runCommand")
                .valueStream()
                .map(item -> fill(item.asText(), document.path("parameters"), Map.of()))
                .collect(joining("\n", "", "\n"));
    }

    private static String fill(String item, JsonNode parameters, Map<String, String> values) {
        var placeholder = PLACEHOLDER.matcher(item);
        if (!placeholder.matches()) {
            assertThat(item).doesNotContain("{{");
            return item;
        }
        JsonNode parameter = parameters.required(placeholder.group(1));
        String value = values.getOrDefault(
                placeholder.group(1), parameter.path("default").asText());
        assertThat(value).matches(parameter.path("allowedPattern").asText(".*"));
        return value;
    }
}
