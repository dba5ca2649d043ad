package dev.gracefuldrain.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.spec.Placement;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.event.ruler.Ruler;

/** The sample events follow AWS's documented fields. None is a capture. */
class EventPatternTest {
    private static String event(String sample, Layout sender, String id) throws Exception {
        return Files.readString(Path.of("tools/src/test/resources/events/" + sample + ".json"))
                .replace("\"drain\"", '"' + sender.hook(id) + '"')
                .replace("\"example-drain\"", '"' + sender.document(id, "{}") + '"');
    }

    private static Layout layout(String stack, Placement placement) {
        return new Layout("graceful-drain", stack, "fleet", placement);
    }

    @ParameterizedTest
    @EnumSource
    void matchesItsOwnStacksEventsAndNoOthers(Placement placement) throws Exception {
        Layout prod = layout("prod", placement);
        String pattern = EventPattern.of(prod, "shop", false);

        for (String sample : new String[] {
            "asg-terminate-lifecycle-action",
            "asg-terminate-lifecycle-action-minimal",
            "asg-terminate-lifecycle-action-to-warm-pool",
            "ssm-command-invocation-status-change"
        }) {
            assertThat(Ruler.matchesRule(event(sample, prod, "shop"), pattern))
                    .as(sample)
                    .isTrue();
            assertThat(Ruler.matchesRule(event(sample, layout("prod-eu", placement), "shop"), pattern))
                    .as(sample)
                    .isFalse();
            assertThat(Ruler.matchesRule(event(sample, prod, "shop-eu"), pattern))
                    .as(sample)
                    .isEqualTo(prod.shared());
        }
        for (String sample : new String[] {
            "asg-launch-lifecycle-action",
            "asg-terminate-successful",
            "ec2-spot-interruption-warning",
            "ec2-rebalance-recommendation"
        }) {
            assertThat(Ruler.matchesRule(event(sample, prod, "shop"), pattern))
                    .as(sample)
                    .isFalse();
        }
        String running =
                event("ssm-command-invocation-status-change", prod, "shop").replace("Failed", "InProgress");
        assertThat(Ruler.matchesRule(running, pattern)).isFalse();
        assertThat(Ruler.matchesRule(
                        event("ec2-spot-interruption-warning", prod, "shop"), EventPattern.of(prod, "shop", true)))
                .isTrue();
    }
}
