package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.events.Rule;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.spec.Placement;
import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Execution(ExecutionMode.CONCURRENT)
class TwoStacksTest {
    /** One stack's name and key are prefixes of the other's. */
    @ParameterizedTest
    @EnumSource
    void neitherActsOnTheOthersInstances(Placement placement) {
        RehearsedStack prod = Rehearsals.workers("prod", placement, Scenario.SPOT, "shop");
        RehearsedStack prodEu = Rehearsals.workers("prod-eu", placement, Scenario.SPOT, "shop-eu");
        try (LocalAws aws = LocalAws.start(prod.stack())) {
            aws.deploy(prodEu.stack());
            DeployedNames other = DeployedNames.of(prodEu.stack(), "shop-eu").orElseThrow();
            Rule otherRule = aws.eventBridge().rules().get(other.rule());
            Group otherGroup = aws.autoScaling().group(other.group());

            // The other stack's instance is held with no command, which is what a sweep looks for.
            Instance waiting = otherGroup.launch(other.instanceRole(aws));
            aws.eventBridge().lose(event -> event.toString().contains(waiting.id()));
            Termination held = otherGroup.scaleIn(waiting);

            // A spot warning names no group, so both dispatchers get it.
            Rehearsals.assertPassed(Rehearsals.run(prod, aws, Scenario.SPOT).get(0));
            assertThat(held.isHeld()).isTrue();
            assertThat(changesBy(aws, DeployedNames.of(prod.stack(), "shop").orElseThrow()))
                    .isNotEmpty()
                    .noneMatch(text -> text.contains(waiting.id()));

            aws.eventBridge().fireSchedule(otherRule).join();
            assertThat(changesBy(aws, other)).isNotEmpty().allMatch(text -> text.contains(waiting.id()));
            assertThat(aws.journal().calls()).noneMatch(Call::denied);
        }
    }

    private static List<String> changesBy(LocalAws aws, DeployedNames names) {
        return aws.journal().calls().stream()
                .filter(call ->
                        call.caller().equals(names.function()) && !call.action().matches("(Describe|List|Get).*"))
                .map(call -> call.input().toString())
                .toList();
    }
}
