package dev.gracefuldrain.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.contract.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The manual's one table of outcomes agrees with the contract. */
class OutcomesPageTest {
    @ParameterizedTest
    @EnumSource
    void hasARowWithItsExitCodeAndWhetherItAlarms(Outcome outcome) throws IOException {
        String code = outcome.exitCode().isPresent() ? outcome.exitCode().getAsInt() + " " : "";

        assertThat(Files.readString(Path.of("docs/operating.md")))
                .contains("\n| `" + outcome + "` | " + code + "| " + (outcome.alarms() ? "yes" : "no") + " |");
    }
}
