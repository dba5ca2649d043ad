package dev.gracefuldrain.program;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.testing.Stacks;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Pulumi prints a line of this output when it goes away, so it must go exactly when a hook may be left behind. */
class RemovalOutputTest {
    private static JsonNode lines(String environments) {
        return Stacks.deploy("defaults: {steps: nginx}\nenvironments: " + environments)
                .outputs()
                .path("runAfterRemoval");
    }

    @Test
    void onlyAnEnvironmentWhoseHookTheDispatcherRepairsHasALine() {
        assertThat(lines("{shop: , watched: {mode: observe}, jobs: {autoScalingGroup: jobs}}")
                        .fieldNames())
                .toIterable()
                .containsExactly("shop");
    }

    @Test
    void renamingAKeyDoesNotLookLikeARemoval() {
        assertThat(lines("{store: {beanstalkEnvironment: shop, renamedFrom: shop}}"))
                .isEqualTo(lines("{shop: }"));
    }

    @Test
    void theLineOfASecretEntryIsShownAndDoesNotNameItsEnvironment() {
        RawConfig plain = Stacks.raw("environments: {web: {beanstalkEnvironment: hush-hush, steps: nginx}}");
        RawConfig secret = new RawConfig(plain.values(), Set.of(RawConfig.PROJECT + ":environments"));

        assertThat(MockedProgram.run("test", secret)
                        .outputs()
                        .at("/runAfterRemoval/web")
                        .asText())
                .contains("delete-lifecycle-hook", "Name=tag-key")
                .doesNotContain("hush-hush");
    }
}
