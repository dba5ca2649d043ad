package dev.gracefuldrain.dispatcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final String JSON = """
            {"version": 1, "scope": "stack", "newKey": [], "environments": [
              {"key": "shop", "hook": "h", "document": "d", "group": "g", "beanstalkEnvironment": "shop-prod",
               "timeoutSeconds": 600, "graceSeconds": 35, "heartbeatTimeoutSeconds": 300,
               "result": "ABANDON", "spot": false, "repair": true}]}
            """;

    @Test
    void theVariableAndTheFileGiveTheSameSettings(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("settings.json"), JSON);
        Environment shop = new Environment(
                "shop",
                "h",
                "d",
                Optional.empty(),
                "g",
                Optional.of("shop-prod"),
                Duration.ofMinutes(10),
                Duration.ofSeconds(35),
                Duration.ofMinutes(5),
                "ABANDON",
                false,
                true,
                true);

        assertThat(Settings.load(Map.of("DRAIN_SETTINGS", JSON)).environments()).containsExactly(shop);
        assertThat(Settings.load(Map.of("DRAIN_SETTINGS_FILE", file.toString())).environments())
                .containsExactly(shop);
    }

    @Test
    void badSettingsNameThePlaceAndTheFix() {
        assertThatThrownBy(() -> Settings.load(Map.of())).hasMessageContainingAll("DRAIN_SETTINGS_FILE", "pulumi up");
        assertThatThrownBy(() -> Settings.load(Map.of("DRAIN_SETTINGS_FILE", "/no/such/file")))
                .hasMessageContainingAll("/no/such/file", "pulumi up");
        assertThatThrownBy(() -> Settings.load(Map.of("DRAIN_SETTINGS", JSON.replace("600", "\"10m\""))))
                .hasMessageContainingAll("DRAIN_SETTINGS", "timeoutSeconds must be a whole number");
        assertThatThrownBy(
                        () -> Settings.load(Map.of("DRAIN_SETTINGS", JSON.replace("\"version\": 1", "\"version\": 2"))))
                .hasMessageContaining("version is 2");
    }
}
