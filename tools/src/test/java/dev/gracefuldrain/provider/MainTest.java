package dev.gracefuldrain.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    @Test
    void itListensOnLoopbackAlone(@TempDir Path folder) throws IOException, InterruptedException {
        String ss = Programs.require("ss").toString();
        String classpath = System.getProperty("java.class.path");
        // It calls the engine only to make a component.
        Process plugin = new ProcessBuilder(Command.JAVA, "-cp", classpath, Main.class.getName(), "-v=3", "127.0.0.1:9")
                .redirectErrorStream(true)
                .start();
        try {
            String port = plugin.inputReader(UTF_8).readLine();

            assertThat(Run.in(folder, ss, "-Hltn", "sport = :" + port)
                            .succeeded()
                            .out()
                            .lines())
                    .singleElement()
                    .asString()
                    .containsPattern("127\\.0\\.0\\.1]?:" + port);
        } finally {
            plugin.destroyForcibly().waitFor();
        }
    }

    @Test
    void theSdkReplacesAnEarlierOneButNeverAProjectsFiles(@TempDir Path project) throws IOException {
        Path manifest = Files.writeString(project.resolve("package.json"), "mine");

        TypeScriptSdk.write(project.resolve("sdk"));
        TypeScriptSdk.write(project.resolve("sdk"));

        assertThat(project.resolve("sdk/index.d.ts")).content().contains("class GracefulDrainFleet");
        assertThatThrownBy(() -> TypeScriptSdk.write(project)).hasMessage("it holds other files");
        assertThat(manifest).hasContent("mine");
    }
}
