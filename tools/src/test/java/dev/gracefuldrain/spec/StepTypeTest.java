package dev.gracefuldrain.spec;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import dev.gracefuldrain.GracefulDrainArgs;
import dev.gracefuldrain.Target;
import dev.gracefuldrain.codegen.DrainScript;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every type of step has all its pieces, and its options reach the script's plan. */
class StepTypeTest {
    static Stream<Named<StepType>> types() {
        return StepType.all().stream().map(type -> Named.of(type.name(), type));
    }

    @ParameterizedTest
    @MethodSource("types")
    void hasAnExampleAFactoryAScriptAndASection(StepType type) throws IOException {
        DrainStep step = Stacks.step(type.description().example());

        assertThat(step.type()).isEqualTo(type.name());
        assertThat(DrainStep.class.getMethods())
                .<Class<?>>extracting(Method::getReturnType)
                .contains(step.getClass());
        assertThat(Path.of("scripts/drain/plan/steps.py")).content().contains("\n    \"" + type.name() + "\": ");
        assertThat(plan(step.asOptional())).isEqualTo(plan(step).replaceFirst("}],$", ", \"optional\": \"yes\"}],"));
        assertThat(page()).contains("## " + type.name() + "\n");
    }

    @Test
    void theManualHasTheTableThatTheDescriptionsGive() throws IOException {
        String table = StepType.all().stream()
                .map(StepTypeTest::row)
                .collect(joining(
                        "", "| Step | Options | Quiet | Idle when | At the deadline |\n|---|---|---|---|---|\n", "\n"));

        assertThat(page().contains(table))
                .as("docs/workloads.md has this table:%n%n%s", table)
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {type: nginx, pidFile: /run/n.pid, optional: false} | nginx pidFile=/run/n.pid
            {type: process, match: export, signal: none}        | process match=export signal=none
            {type: process, pidFile: /run/a.pid}                | process pidFile=/run/a.pid signal=TERM
            {type: systemd, unit: 'rq@[1-4]*', signal: sigint}  | systemd unit=rq@[1-4]* signal=INT
            {type: systemd, unit: 'gitlab-runner?'}             | systemd unit=gitlab-runner? signal=TERM
            {type: docker, name: a, label: 'b=$c d'}            | docker name=a label=b=$c d
            {type: docker, service: web, signal: usr1}          | docker service=web signal=USR1
            {type: beanstalkWorker, port: 81}                   | beanstalkWorker port=81
            {type: command, user: webapp, idle: done}           | command idle=done user=webapp
            """)
    void optionsReachThePlan(String config, String plan) {
        JsonNode step = Stacks.json(
                        DrainScript.of(DrainSpec.of(Stacks.step(config))).settings())
                .at("/steps/0");

        assertThat(step.propertyStream()
                        .map(each -> each.getKey() + "=" + each.getValue().asText())
                        .collect(joining(" ")))
                .isEqualTo("type=" + plan);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {type: systemd, unit: web, signal: none}  | .signal: none is for a process step only
            {type: systemd, unit: '*'}                | .unit: * would stop every unit
            {type: systemd, unit: '[a-z]*.service'}   | would stop every unit
            {type: systemd, unit: '*@*'}              | would stop every unit
            {type: systemd, unit: 'rq@[1-4'}          | is not a unit name
            {type: systemd, unit: 'rq worker*'}       | is not a unit name
            {type: systemd, unit: '--all*'}           | is not a unit name
            {type: command, idle: x, user: '-u root'} | is not a user's name
            {type: docker, signal: none}              | .signal: none is for a process step only
            {type: docker, name: 'web*'}              | .name: web* is not a container's name
            {type: docker, label: '=a'}               | .label: =a is not a label
            {type: command, user: webapp}             | has nothing to run
            {type: process, match: a, user: webapp}   | .user: is not a key here
            """)
    void refusesWhatCannotWork(String config, String message) {
        assertThatThrownBy(() -> Stacks.step(config))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void javaGivesTheSameStepsAsConfig() {
        assertThat(List.<DrainStep>of(
                        DrainStep.command("a", "b").withUser("webapp").asOptional(),
                        DrainStep.processMatching("export").withSignal(Signal.NONE),
                        DrainStep.systemd("rq@.service")))
                .containsExactly(
                        Stacks.step("{type: command, quiet: a, idle: b, user: webapp, optional: true}"),
                        Stacks.step("{type: process, match: export, signal: none}"),
                        Stacks.step("{type: systemd, unit: rq@.service}"));
    }

    @Test
    void anEntryWithNoStepsHasAutoAndItsIgnorePatternsReachThePlan() {
        DrainSpec spec = specOf("{ignore: [celery beat, '^a$']}");

        assertThat(spec.steps()).containsExactly(DrainStep.auto());
        assertThat(DrainScript.of(spec).text())
                .contains("  {\"type\": \"auto\"}],\n\"ignore\": [\n  \"celery beat\",\n  \"^a$\"]");
        assertThatThrownBy(() -> specOf("{ignore: ['worker-\\d']}"))
                .hasMessageContaining("environments.shop.ignore: ", "write [0-9]");
    }

    private static DrainSpec specOf(String entry) {
        return StackConfig.parse(Stacks.raw("environments: {shop: " + entry + "}"))
                .environments()
                .get(0)
                .spec();
    }

    @Test
    void aSettingThatAWholeSpecHoldsIsRefusedBesideIt() {
        var builder = GracefulDrainArgs.builder(Target.beanstalk("shop"), DrainSpec.of(DrainStep.nginx()));

        assertThatThrownBy(() -> builder.timeout(Duration.ofHours(1))).hasMessageContaining("timeout", "DrainSpec");
    }

    private static String row(StepType type) {
        StepDescription about = type.description();
        String options = type.options().stream()
                .map(StepOption::key)
                .filter(key -> !key.equals("optional"))
                .map(key -> " `" + key + "`")
                .collect(joining(","));
        return "| [`%s`](#%s) |%s | %s | %s | %s |\n"
                .formatted(
                        type.name(),
                        Ascii.toLowerCase(type.name()),
                        options,
                        about.quiet(),
                        about.idle(),
                        about.atDeadline());
    }

    private static String plan(DrainStep step) {
        return DrainScript.of(DrainSpec.of(step))
                .text()
                .lines()
                .filter(line -> line.startsWith("  {\"type\": "))
                .findFirst()
                .orElseThrow();
    }

    private static String page() throws IOException {
        return Files.readString(Path.of("docs/workloads.md"));
    }
}
