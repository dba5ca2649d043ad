package dev.gracefuldrain.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

class AwkwardTextTest {
    private static final String CANARY = "/run/canary";
    private static final String TRAP = "touch " + CANARY;
    private static final List<String> FRAGMENTS = List.of(
            "'",
            "\"",
            "\\",
            "\n",
            "\r",
            "\t",
            " ",
            "$$",
            "!",
            "#",
            "*",
            "=",
            "%s",
            "-",
            "~",
            "{",
            "{{",
            "}}",
            ")",
            "]",
            "\u0001",
            "\u007f",
            "\u0085",
            "\u2028",
            "\u202e",
            "ü",
            "\uD83D\uDE80",
            "{{ HookName }}",
            "{{ssm:/secret}}",
            "\n{{ GroupName }}\n",
            "\nEND\tPARAMETERS\n",
            "\n}\n",
            "$'\\''",
            "$(" + TRAP + ")",
            "`" + TRAP + "`",
            "; " + TRAP + ";",
            "'; " + TRAP + "; '",
            "\n" + TRAP + "\n",
            "a[$(" + TRAP + ")]",
            "${x:-$(" + TRAP + ")}");

    /** Takes the place of the script's main, and prints each text in the settings that it is given. */
    private static final String PRINT_PLAN = """
            import sys, types
            def main(data, _):
                keys = ("pidFile", "match", "unit", "quiet", "idle")
                print(*[step[key] for step in data["steps"] for key in keys if key in step], *data["after"], sep="\\0", end="\\0")
            sys.modules["drain.modes.main"] = types.SimpleNamespace(main=main)
            """;

    private Scene scene;
    private int tries;

    record Texts(
            String nginxPidFile, String pidFile, String match, String unit, String quiet, String idle, String after) {
        List<String> inOrder() {
            return List.of(nginxPidFile, pidFile, match, unit, quiet, idle, after);
        }

        List<DrainStep> stepsThatRunNothing() {
            return List.of(
                    DrainStep.nginx(nginxPidFile),
                    DrainStep.processByPidFile(pidFile),
                    DrainStep.processMatching(match),
                    DrainStep.systemd(unit));
        }

        DrainSpec spec() {
            DrainStep[] steps = Stream.concat(stepsThatRunNothing().stream(), Stream.of(DrainStep.command(quiet, idle)))
                    .toArray(DrainStep[]::new);
            return DrainSpec.of(steps).withAfter(List.of(after), Duration.ofMinutes(1));
        }
    }

    @BeforeProperty
    void startAHeldInstance() {
        scene = Scene.start();
        // With metadata as the witness, each try can have a hook name, and so a state, of its own.
        scene.aws.faults().add(Fault.deny("*"));
        scene.scaleIn();
    }

    @AfterProperty
    void stopIt() {
        if (scene != null) {
            scene.close();
        }
    }

    @Provide
    Arbitrary<Texts> texts() {
        Arbitrary<String> text =
                Arbitraries.of(FRAGMENTS).list().ofMinSize(1).ofMaxSize(8).map(parts -> String.join("", parts) + "x");
        Arbitrary<String> path = text.map(rest -> "/run/" + rest);
        Arbitrary<String> unit =
                Arbitraries.strings().withChars("a:@.\\-_").ofMaxLength(12).map(rest -> "u" + rest);
        Arbitrary<String> atTimesHuge = Arbitraries.frequencyOf(
                Tuple.of(7, text), Tuple.of(1, text.map(part -> part.repeat(30_000 / part.length()))));
        return Combinators.combine(
                        path,
                        path,
                        text.map(rest -> "^absent " + rest).filter(AwkwardTextTest::isAcceptedAsAPattern),
                        unit,
                        text,
                        text,
                        atTimesHuge)
                .as(Texts::new);
    }

    private static boolean isAcceptedAsAPattern(String regex) {
        try {
            return DrainStep.processMatching(regex).match().isPresent();
        } catch (InvalidValueException refused) {
            return false;
        }
    }

    @Property(tries = 40, seed = "20260101", shrinking = ShrinkingMode.OFF)
    void textIsRefusedForItsSizeOrArrivesIntactAndIsNeverRun(@ForAll("texts") Texts texts) {
        DrainSpec spec = texts.spec();
        try {
            assertThat(DrainDocument.of(spec, 255 * 4 + 255).getBytes(UTF_8).length + 255 * 4 + 255)
                    .isLessThanOrEqualTo(64 * 1024);
        } catch (InvalidValueException refusal) {
            assertThat(refusal).hasMessageContaining("64 KB");
            assertThat(texts.after()).hasSizeGreaterThan(10_000);
            return;
        }
        Map<String, String> hook = Map.of("HookName", "try-" + ++tries);
        scene.machine.run(scene.running(Documents.libraryScript()));
        Command command = scene.command(spec, hook);
        String script = command.arguments().get(0);

        assertThat(scene.machine.run(Command.of("bash", "-n", script))).isEqualTo(new CommandResult(0, "", ""));
        assertThat(scene.machine.run(scene.withPrelude(command, PRINT_PLAN)).stdout())
                .isEqualTo(String.join("\0", texts.inOrder()) + "\0");
        scene.send(spec, Map.of("Mode", "probe")).endsWith(16, "probe-failed");
        CommandResult drain = scene.send(
                        DrainSpec.of(texts.stepsThatRunNothing().toArray(DrainStep[]::new)), hook)
                .command()
                .await();

        assertThat(drain.exitCode()).as("%s", drain).isIn(11, 12);
        assertThat(drain.stderr()).isEmpty();
        assertThat(scene.machine.run(Command.of("test", "-e", CANARY)).exitCode())
                .isEqualTo(1);
    }
}
