package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a command printed, and its exit status. */
record Ran(int status, String out, String err) {
    /** Fails unless stdout is one JSON value and nothing else. */
    JsonNode json() {
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(out);
        } catch (IOException e) {
            throw new AssertionError("stdout is not JSON: " + this, e);
        }
    }

    Ran exited(int expected) {
        assertThat(status).as("the exit status of %s", this).isEqualTo(expected);
        return this;
    }

    /** Doctor's findings other than notes, each like {@code web fail hook: text; fix: fix}. */
    List<String> problems() {
        List<String> all = new ArrayList<>();
        json().path("environments").forEach(result -> add(result.path("key").asText(), result, all));
        add("account", json(), all);
        return all;
    }

    private static void add(String owner, JsonNode result, List<String> all) {
        Streams.stream(result.path("findings"))
                .filter(finding -> !finding.path("severity").asText().equals("note"))
                .forEach(finding -> all.add("%s %s %s: %s; fix: %s"
                        .formatted(
                                owner,
                                finding.path("severity").asText(),
                                finding.path("check").asText(),
                                finding.path("text").asText(),
                                finding.path("fix").asText())));
    }
}
