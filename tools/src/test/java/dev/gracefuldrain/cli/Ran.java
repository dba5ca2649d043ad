package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;

/** What a command printed, and its exit status. */
public record Ran(int status, String out, String err) {
    /** Runs a command as if in this workspace. */
    static Ran in(Workspace workspace, String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        CommandLine line = Main.commandLine().setOut(new PrintWriter(out, true)).setErr(new PrintWriter(err, true));
        line.getSubcommands().get(args[0]).getMixins().values().stream()
                .filter(StackOptions.class::isInstance)
                .forEach(options -> ((StackOptions) options).workspace = workspace);
        return new Ran(line.execute(args), out.toString(), err.toString());
    }

    static Ran in(Path folder, String... args) {
        return in(new Workspace(folder, Optional.empty(), Map.of()), args);
    }

    /** Fails unless stdout is one JSON value and nothing else. */
    public JsonNode json() {
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(out);
        } catch (IOException e) {
            throw new AssertionError("stdout is not JSON: " + this, e);
        }
    }

    public Ran exited(int expected) {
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
