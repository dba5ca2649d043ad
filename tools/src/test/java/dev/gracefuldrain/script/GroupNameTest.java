package dev.gracefuldrain.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.codegen.DrainScript;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(CONCURRENT)
class GroupNameTest {
    private static final DrainSpec SPEC =
            Scene.spec(DrainStep.processMatching("^worker ").asOptional());

    static Stream<String> plainNames() {
        return Stream.of(
                "  it's \"$HOME\" $$ `id` $(id) a&b=c+d%20 *;\\",
                "END PARAMETERS", "-n { {x}} ~!", "\uD83D\uDE80".repeat(100) + "ワーカー");
    }

    static Stream<String> encodedNames() {
        return Stream.of("a\nEND\tPARAMETERS\nexit 9\r\n\n", "{{ssm:/secret}} {{ HookName }}\u007f");
    }

    @ParameterizedTest
    @MethodSource("plainNames")
    void aNameArrivesIntact(String name) {
        assertArrives(name, Map.of());
    }

    @ParameterizedTest
    @MethodSource("encodedNames")
    void aNameThatSsmCannotCarryArrivesIntactAsBase64(String name) {
        assertArrives(
                name,
                Map.of("GroupName", "-", "GroupNameBase64", Base64.getEncoder().encodeToString(name.getBytes(UTF_8))));
    }

    private static void assertArrives(String name, Map<String, String> parameters) {
        try (Scene scene = Scene.inGroup(name)) {
            scene.assertReleasedBy(scene.drain(SPEC, parameters));

            assertThat(scene.calls(Scene.COMPLETE).get(0).parameter("AutoScalingGroupName"))
                    .isEqualTo(name);
        }
    }

    @Test
    void aScriptWhoseParametersWereNotFilledInSaysSo() {
        try (Scene scene = Scene.start()) {
            scene.machine.write("/run/drain.sh", DrainScript.of(SPEC).text());

            new Drain(scene.machine.start(Command.of("bash", "/run/drain.sh").with(scene.environment)))
                    .endsWith(2, "bad-parameters");

            assertThat(scene.aws.journal().calls()).isEmpty();
        }
    }
}
