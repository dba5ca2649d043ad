package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** No released command or flag has gone. */
class ReleasedCommandsTest {
    private final CommandLine main = Main.commandLine();

    @Test
    void everyReleasedCommandKeepsItsFlags() throws IOException {
        assertThat(Files.readAllLines(Path.of("tools/src/test/resources/names/commands.txt")))
                .isNotEmpty()
                .allSatisfy(line -> {
                    List<String> words = Splitter.on(' ').splitToList(line);
                    assertThat(main.getSubcommands()).containsKey(words.get(0));
                    assertThat(main.getSubcommands()
                                    .get(words.get(0))
                                    .getCommandSpec()
                                    .optionsMap()
                                    .keySet())
                            .containsAll(words.subList(1, words.size()));
                });
    }
}
