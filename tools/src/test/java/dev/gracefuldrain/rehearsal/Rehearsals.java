package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Small stacks, ready to rehearse. */
final class Rehearsals {
    private static final String WORKER = "{type: process, pidFile: /run/worker.pid}";

    private Rehearsals() {}

    /** Beanstalk environments that run the cheapest workload. */
    static RehearsedStack workers(String stackName, Placement placement, Scenario scenario, String... keys) {
        String entries = Stream.of(keys).map(key -> key + ": {}").collect(Collectors.joining(", "));
        return RehearsedStack.of(
                stackName,
                Stacks.raw("""
                dispatcher: %s
                defaults: {steps: [%s], attachPolicyToRole: beanstalk}
                environments: {%s}
                """.formatted(placement == Placement.SHARED ? "shared" : "perEnvironment", WORKER, entries)),
                scenario,
                false);
    }

    static RehearsedStack worker(Scenario scenario) {
        return workers("test", Placement.PER_ENVIRONMENT, scenario, "worker");
    }

    static List<EnvironmentResult> run(RehearsedStack rehearsed, DeployedStack stack, Scenario scenario) {
        return Instances.orSkip(
                        () -> Rehearsal.run(stack, subjects(rehearsed), Options.of(scenario), RehearsalListener.NONE))
                .environments();
    }

    static List<EnvironmentResult> run(RehearsedStack rehearsed, LocalAws aws, Scenario scenario) {
        return Instances.orSkip(() -> Rehearsal.run(
                        aws, rehearsed.stack(), subjects(rehearsed), Options.of(scenario), RehearsalListener.NONE))
                .environments();
    }

    static void assertPassed(EnvironmentResult result) {
        if (result.verdict() == Verdict.SKIPPED) {
            Programs.missing(result.summary());
        }
        assertThat(result.verdict()).as(() -> story(result)).isEqualTo(Verdict.PASSED);
    }

    static String story(EnvironmentResult result) {
        return result.key() + ": " + result.summary() + "\n"
                + result.timeline().stream()
                        .map(moment -> moment.seconds() + " " + moment.text())
                        .collect(Collectors.joining("\n"));
    }

    static DeployedStack without(DeployedStack stack, String type) {
        DeployedStack less = stack.withResources(stack.resources().stream()
                .filter(resource -> !resource.type().endsWith(":" + type))
                .toList());
        assertThat(less.resources()).hasSizeLessThan(stack.resources().size());
        return less;
    }

    /** The stack with the inputs of one type of resource changed. */
    static DeployedStack editing(DeployedStack stack, String type, Consumer<ObjectNode> edit) {
        DeployedStack changed = stack.withResources(stack.resources().stream()
                .map(old -> {
                    ObjectNode inputs = old.inputs().deepCopy();
                    if (old.type().endsWith(":" + type)) {
                        edit.accept(inputs);
                    }
                    return new RegisteredResource(
                            old.type(), old.name(), inputs, old.outputs(), old.parent(), old.dependencies());
                })
                .toList());
        assertThat(changed.resources().equals(stack.resources()))
                .as("nothing changed")
                .isFalse();
        return changed;
    }

    /** The stack with an action taken out of its roles' inline policies. */
    static DeployedStack revoking(DeployedStack stack, String action) {
        return editing(
                stack,
                "RolePolicy",
                inputs -> inputs.put("policy", inputs.get("policy").asText().replace(action, "none:Nothing")));
    }

    private static List<RehearsedEnvironment> subjects(RehearsedStack rehearsed) {
        return List.copyOf(rehearsed.subjects().values());
    }
}
