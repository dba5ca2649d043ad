package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Someone has made a mistake in the entry "shop" since the last deploy, and there is an incident in "jobs". */
@Execution(ExecutionMode.CONCURRENT)
class MistakenEntryTest {
    private static final String SHOP = "shop: {drainOnSpotInterruption: true}";
    private static final String STACK = """
            dispatcher: shared
            defaults: {attachPolicyToRole: app, steps: [nginx], heartbeatTimeout: 5m}
            environments:
              jobs: {autoScalingGroup: workers}
              %s
            """.formatted(SHOP);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shop: {timeuot: 1h}",
                "shop: {steps: [ngnix]}",
                "shop: {timeout: 1h, timeout: 2h}",
                "shop: {tags: {code: 0123}}",
                "shop: {timeout: 40h}",
                "shop: {autoScalingGroup: workers}",
                "shop: nginx",
                "shop: '{not json'"
            })
    void releaseWarnsAndGoesOn(String mistaken) throws IOException {
        try (Operated on = new Operated(STACK)) {
            on.aws.eventBridge().rules().values().forEach(rule -> rule.setEnabled(false));
            Termination held = on.group("jobs").scaleIn(on.instance("jobs"));
            on.edit(SHOP, mistaken);

            Ran release = on.run("release", "--env", "jobs", "--all", "--yes").exited(0);

            assertThat(release.err()).startsWith("warning: shop is left out: ");
            assertThat(held.isHeld()).isFalse();
        }
    }

    @Test
    void aReportThatShouldHaveCoveredTheEntryDoesNotPass() throws IOException {
        try (Operated on = new Operated(STACK)) {
            on.edit(SHOP, "shop: {drainOnSpotInterruption: true, timeuot: 1h}");

            on.run("doctor", "--env", "jobs").exited(0);
            on.run("status", "--env", "j*").exited(0);
            assertThat(on.run("status").exited(1).out()).contains("entry shop was left out");
            assertThat(on.run("release", "--all", "--yes").exited(1).err()).contains("entry shop was left out");
            assertThat(on.run("status", "--env", "shop").exited(2).err())
                    .startsWith("error: environments.shop.timeuot: is not a key here");
            for (Ran doctor : List.of(on.run("doctor", "--json"), on.run("doctor", "--json", "--env", "*"))) {
                assertThat(doctor.exited(2).json().findValuesAsText("verdict")).containsExactly("ready");
                assertThat(doctor.problems())
                        .as("its hook is not called stray, nor the rule that it shares wrong")
                        .singleElement()
                        .asString()
                        .startsWith("account fail config: entry shop was left out");
            }
        }
    }

    @Test
    void discoverDoesNotTakeOverItsGroup() throws IOException {
        try (Operated on = new Operated(STACK)) {
            on.edit(SHOP, "front: {beanstalkEnvironment: shop, timeuot: 1h}\ndiscover: {name: '*'}");

            assertThat(on.run("doctor", "--json").exited(2).json().findValuesAsText("key"))
                    .containsExactly("jobs");
        }
    }

    @Test
    void aMistakeThatEveryEntrySharesStopsTheCommandAndNamesTheWayOut() throws IOException {
        try (Operated on = new Operated(STACK)) {
            on.edit("[nginx]", "[ngnix]");

            assertThat(on.run("status", "--env", "jobs").exited(2).err())
                    .contains("error: defaults.steps", "--from-aws");
            assertThat(on.calls()).isEmpty();
        }
    }
}
