package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fleet's findings on one screen, and what the team has accepted of them. */
@Execution(ExecutionMode.CONCURRENT)
class AcceptTest {
    private static final String THREE = "deploy-policy,sqsd:ErrorVisibilityTimeout,sqsd:VisibilityTimeout";

    @Test
    void manyEnvironmentsThatShareSettingsFitAScreenAndWhatIsAcceptedDoesNotCount() throws IOException {
        try (Operated on = workers(128, "")) {
            IntStream.range(0, 60).forEach(i -> on.addGroup(ExistingGroup.beanstalk("stranger-" + i, 0)));

            assertThat(on.run("doctor").exited(1).out())
                    .contains("[sqsd:ErrorVisibilityTimeout]", "[deploy-policy]", "in 128: jobs-0", "128 at-risk")
                    .satisfies(out -> assertThat(out.lines()).hasSizeLessThanOrEqualTo(Screen.HEIGHT));
            assertThat(on.run("doctor", "--accept", THREE).exited(0).out())
                    .contains("Accepted: sqsd:ErrorVisibilityTimeout in 128", "128 environments: 128 ready")
                    .satisfies(out -> assertThat(out.lines()).hasSizeLessThan(20));

            IntStream.range(0, 128)
                    .forEach(i -> on.group("jobs-" + i)
                            .putHook(Hook.terminating(
                                    "hook-" + (char) ('a' + i % 26) + (char) ('a' + i / 26), Duration.ofHours(1))));
            assertThat(on.run("doctor").exited(1).out().lines())
                    .as("where each has a problem of its own")
                    .hasSizeLessThanOrEqualTo(Screen.HEIGHT);
        }
    }

    @Test
    void oneFindingIsAcceptedWithoutItsNeighboursWithOrWithoutTheStackFile() throws IOException {
        try (Operated on =
                workers(1, ", accept: [Deploy_Policy, 'sqsd: errorVisibilityTimeout', sqsd:VisibilityTimeout]")) {
            on.run("doctor").exited(0);
            on.run("doctor", "--from-aws").exited(0);

            on.beanstalk.workers.put("jobs-0", Map.of("InactivityTimeout", "1800"));
            assertThat(on.run("doctor").exited(1).out())
                    .contains("at-risk", "but the drain waits only 10m [sqsd:InactivityTimeout]");
            on.edit("accept: [", "accept: [sqsd:InactivityTimeout, ");
            on.run("doctor").exited(0);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sqsd:MaxRetrys, is not a finding of sqsd: did you mean MaxRetries?",
        "deploy-polcy, is not a check: did you mean deploy-policy?"
    })
    void aMistypedNameIsRefusedWithItsPlace(String name, String message) {
        assertThatThrownBy(() -> Stacks.deploy("environments: {shop: {accept: ['" + name + "']}}"))
                .hasMessageContaining("environments.shop.accept[0]: " + name + " " + message);
    }

    private static Operated workers(int count, String moreDefaults) throws IOException {
        Operated on = new Operated(
                "dispatcher: shared\ndefaults: {attachPolicyToRole: app" + moreDefaults + "}\nenvironments:\n"
                        + IntStream.range(0, count)
                                .mapToObj("  jobs-%d: {}\n"::formatted)
                                .collect(joining()));
        IntStream.range(0, count).forEach(i -> {
            on.beanstalk.workers.put("jobs-" + i, Map.of("VisibilityTimeout", "" + (100 + i), "MaxRetries", "20"));
            on.beanstalk.deploymentPolicies.put("jobs-" + i, "AllAtOnce");
        });
        return on;
    }
}
