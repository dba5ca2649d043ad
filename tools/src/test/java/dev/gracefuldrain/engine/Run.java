package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;

/** A program that has run to its end. */
public record Run(List<String> command, int status, String out, String err) {
    public static Run in(Path folder, String... command) {
        return in(folder, Map.of(), List.of(command));
    }

    /** Of Pulumi's variables it gets only those given here, so a developer's own login plays no part. */
    public static Run in(Path folder, Map<String, String> variables, List<String> command) {
        try {
            Path out = Files.createTempFile("run-", ".out");
            Path err = Files.createTempFile("run-", ".err");
            try {
                ProcessBuilder builder = new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile());
                builder.environment().keySet().removeIf(name -> name.startsWith("PULUMI_"));
                builder.environment().putAll(variables);
                return new Run(command, await(builder.start()), Files.readString(out), Files.readString(err));
            } finally {
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String text() {
        return out + err;
    }

    @CanIgnoreReturnValue
    public Run succeeded() {
        assertThat(status).as("%s printed:%n%s", command, text()).isZero();
        return this;
    }

    @CanIgnoreReturnValue
    public Run failed() {
        assertThat(status).as("%s printed:%n%s", command, text()).isNotZero();
        return this;
    }

    /** Standard output, which must be one JSON value and nothing else. */
    public JsonNode json() {
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(out);
        } catch (IOException e) {
            throw new AssertionError(command + " printed more than JSON:\n" + out, e);
        }
    }

    private static int await(Process process) throws IOException {
        process.getOutputStream().close();
        try {
            return process.waitFor();
        } catch (InterruptedException e) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted while waiting for " + process.info());
        }
    }
}
