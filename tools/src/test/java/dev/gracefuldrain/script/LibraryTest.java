package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Stacks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of the program that a document of its own brings to the instance. */
@Execution(CONCURRENT)
class LibraryTest {
    private static final String FOLDER = "/run/graceful-drain/@program";
    private static final String FILE = FOLDER + "/" + ScriptProgram.library().checksum();
    private static final String KEPT = "/run/graceful-drain/@quiet/script";
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final DrainSpec SPEC =
            Scene.spec(DrainStep.command("touch /run/paused", "true").withResume("rm /run/paused"));

    @Test
    void itsDocumentWritesOneFileThatOnlyItsOwnerMayRead() {
        try (Scene scene = Scene.start()) {
            sendLibrary(scene);
            sendLibrary(scene);

            assertThat(shell(scene, "find /run/graceful-drain -printf '%m %p\\n'")
                            .lines())
                    .containsExactly("700 /run/graceful-drain", "700 " + FOLDER, "600 " + FILE);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm", "truncate --size=1000", "sed -i s/A/B/", "sed -i 's/A/é/'"})
    void withoutItAQuietTouchesNothingAndNamesItsDocument(String damage) {
        try (Scene scene = Scene.start()) {
            sendLibrary(scene);
            shell(scene, damage + " " + FILE);

            assertThat(alone(scene, quiet()).endsWith(20, "refused"))
                    .contains("nothing was touched", Documents.LIBRARY_DOCUMENT);
            assertThat(shell(scene, "ls /run /run/graceful-drain")).doesNotContain("paused", "@quiet");
            alone(scene, QuietCommand.resume()).endsWith(0, "not-quiet");
        }
    }

    @Test
    void withoutItAResumeRunsTheScriptThatWasKept() {
        try (Scene scene = Scene.start()) {
            String hook = QuietScript.beforeDeploy(SPEC, HOUR, HOUR);
            new Drain(scene.machine.start(scene.hook(hook))).endsWith(0, "drained");
            assertThat(shell(scene, "ls /run /run/graceful-drain"))
                    .contains("paused")
                    .doesNotContain("@program");

            alone(scene, QuietCommand.resume()).endsWith(0, "resumed");

            assertThat(shell(scene, "ls /run")).doesNotContain("paused");
        }
    }

    @Test
    void theKeptScriptResumesByHandAndAsksForALibraryThatWasDeleted() {
        try (Scene scene = Scene.start()) {
            new Drain(scene.machine.start(scene.order(SPEC, quiet()))).endsWith(0, "quiet");
            shell(scene, "rm " + FILE);

            assertThat(alone(scene, QuietCommand.resume()).endsWith(20, "refused"))
                    .contains(Documents.LIBRARY_DOCUMENT);

            sendLibrary(scene);
            new Drain(scene.machine.start(Command.of("bash", KEPT, "resume").with(scene.environment)))
                    .endsWith(0, "resumed");
        }
    }

    @Test
    void aDrainWithVeryLongLinesWaitsForItAndThenRunsThem() {
        DrainSpec spec = SPEC.withAfter(List.of(Stacks.noise(16 * 1024) + "; touch /run/ran"), MINUTE);
        try (Scene scene = Scene.start()) {
            assertThat(scene.drain(spec, Map.of("Mode", "probe")).endsWith(16, "probe-failed"))
                    .contains("no room for the probe");
            Drain drain = scene.send(spec);
            Scene.letTimePass();
            assertThat(shell(scene, "ls /run")).doesNotContain("paused");

            sendLibrary(scene);

            drain.endsWith(0, "drained");
            assertThat(shell(scene, "ls /run")).contains("paused", "ran");
        }
    }

    @Test
    void withoutItSuchADrainTouchesNothingAndGivesNoOutcomeSoThatItIsSentAgain() {
        DrainSpec spec = SPEC.withAfter(List.of(Stacks.noise(16 * 1024)), MINUTE);
        try (Scene scene = Scene.start()) {
            RunningCommand drain = scene.send(spec).command();
            Await.until(() -> "the script to give up", Duration.ofMinutes(2), () -> !drain.isAlive());

            assertThat(drain.await().exitCode()).isEqualTo(1);
            assertThat(drain.stdout()).isEmpty();
            assertThat(drain.stderr()).contains("Nothing was touched");
            assertThat(shell(scene, "ls /run")).doesNotContain("paused");
        }
    }

    private static Map<String, List<String>> quiet() {
        return QuietCommand.quietUntil(Instant.now().plus(HOUR));
    }

    private static Drain alone(Scene scene, Map<String, List<String>> parameters) {
        return new Drain(scene.machine.start(scene.running(Documents.quietScript(SPEC, parameters))));
    }

    private static void sendLibrary(Scene scene) {
        assertThat(scene.machine.run(scene.running(Documents.libraryScript())).stdout())
                .isEqualTo("Wrote " + FILE + "\n");
    }

    private static String shell(Scene scene, String line) {
        return scene.machine.run(Command.shell(line)).stdout();
    }
}
