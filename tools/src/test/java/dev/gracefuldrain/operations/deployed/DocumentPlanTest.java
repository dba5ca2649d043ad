package dev.gracefuldrain.operations.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.StepType;
import dev.gracefuldrain.testing.Stacks;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DocumentPlanTest {
    @Test
    void everyTypeOfStepIsReadBackAsItWasWritten() {
        for (StepType type : StepType.all()) {
            DrainStep step = Stacks.step(type.description().example());

            assertThat(DocumentPlan.steps(Stacks.json(DrainDocument.of(DrainSpec.of(step)))))
                    .contains(List.of(step));
        }
    }

    @Test
    void aUsersTextStaysText() {
        DrainStep awkward = Stacks.step("""
                {type: command, optional: true, quiet: "echo 'it''s' idle=no {{ x }} \\\\ $'a' größe\\t\\u2028\\n}\\n  add_step nginx"}""");
        DrainSpec spec = DrainSpec.of(awkward, DrainStep.sidekiq())
                .withAfter(List.of("\n  add_step nginx"), Duration.ofMinutes(1));

        assertThat(DocumentPlan.steps(Stacks.json(DrainDocument.of(spec)))).contains(spec.steps());
    }

    @Test
    void aPlanFromALaterVersionIsNotGuessedAt() {
        String document = DrainDocument.of(DrainSpec.of(DrainStep.nginx()));

        for (String line : List.of("'type': 'quantum'", "'type': 'nginx', 'patience': 'much'", "other plan")) {
            String other = document.replace("\\\"type\\\": \\\"nginx\\\"", line.replace("'", "\\\""));
            assertThat(DocumentPlan.steps(Stacks.json(other))).isEmpty();
        }
    }
}
