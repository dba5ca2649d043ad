package dev.gracefuldrain.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.LifecycleActionResult;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Stacks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StackConfigTest {
    private static StackConfig parse(String keys) {
        return StackConfig.parse(Stacks.raw(keys));
    }

    private static Environment only(String keys) {
        return parse(keys).environments().get(0);
    }

    private static List<String> problems(String keys) {
        return catchThrowableOfType(ConfigException.class, () -> parse(keys)).problems();
    }

    @Test
    void mapsMergeWithTheDefaultsAndListsReplaceThem() {
        Environment shop = only("""
                defaults: {steps: [nginx, sidekiq], timeout: 1h30m, tags: {team: a, tier: web}, attachPolicyToRole: web}
                environments:
                  shop: {steps: [sidekiq], tags: {team: b}, timeout: }
                """);

        assertThat(shop.existing()).contains(GroupRef.ofBeanstalk("shop"));
        assertThat(shop.spec().steps()).containsExactly(DrainStep.sidekiq());
        assertThat(shop.spec().timing().timeout()).isEqualTo(Duration.ofMinutes(90));
        assertThat(shop.settings().tags()).isEqualTo(Map.of("team", "b", "tier", "web"));
        assertThat(shop.settings().role()).contains("web");
    }

    @Test
    void anEntryCanTakeBackTheDefaultRoleAndAfterLines() {
        Environment shop = only("""
                defaults: {steps: nginx, attachPolicyToRole: web, after: [sync]}
                environments: {shop: {attachPolicyToRole: false, after: []}}
                """);

        assertThat(shop.settings().role()).isEmpty();
        assertThat(shop.spec().after()).isEmpty();
    }

    @Test
    void readsEveryStepWithItsOptions() {
        Environment shop = only("""
                environments:
                  shop:
                    steps:
                      - {type: nginx, pidFile: /run/nginx.pid}
                      - {type: sidekiq, optional: true}
                      - {type: process, match: celery, signal: sigquit}
                      - {type: systemd, unit: web, signal: WINCH}
                      - {type: port, port: "8000"}
                      - {type: beanstalkWorker, port: 5000}
                      - {type: command, quiet: a, idle: true}
                """);

        assertThat(shop.spec().steps())
                .containsExactly(
                        DrainStep.nginx("/run/nginx.pid"),
                        DrainStep.sidekiq().asOptional(),
                        DrainStep.processMatching("celery").withSignal(Signal.QUIT),
                        DrainStep.systemd("web").withSignal(Signal.WINCH),
                        DrainStep.port(8000),
                        DrainStep.beanstalkWorker(5000),
                        DrainStep.command("a", "true"));
    }

    @Test
    void enumsTakeAnyLetterCaseAndALoneValueIsAList() {
        StackConfig config = parse("""
                dispatcher: SHARED
                environments:
                  shop: {steps: NGINX, after: sync, mode: Observe, lifecycleActionResult: abandon, drainOnSpotInterruption: yes}
                """);
        Environment shop = config.environments().get(0);

        assertThat(config.placement()).isEqualTo(Placement.SHARED);
        assertThat(shop.settings().mode()).isEqualTo(Mode.OBSERVE);
        assertThat(shop.spec().steps()).containsExactly(DrainStep.nginx());
        assertThat(shop.spec().after()).containsExactly("sync");
        assertThat(shop.spec().result()).isEqualTo(LifecycleActionResult.ABANDON);
        assertThat(shop.spec().drainOnSpotInterruption()).isTrue();
    }

    @Test
    void escapesAndBracketsInAPatternAreNotTakenForStructure() {
        String regex = "^(a|b)\\( [(]\\[[][:digit:]] \\\\d\\s)";
        assertThat(DrainStep.processMatching(regex).match()).contains(regex);
    }

    @Test
    void anEntryThatIsOffNeedsNoSteps() {
        assertThat(only("environments: {shop: {mode: off}}").isOff()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"90s,90", "10m,600", "1h30m,5400", "1h 30m,5400", "PT10M,600", "2H,7200"})
    void readsDurations(String text, long seconds) {
        Environment shop = only("environments: {shop: {steps: nginx, timeout: " + text + "}}");
        assertThat(shop.spec().timing().timeout()).hasSeconds(seconds);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            timeout: 600                       | .timeout: 600 has no unit
            timeout: soon                      | .timeout: soon is not a duration
            timeout: 0s                        | .timeout: 0s is out of range
            timeout: -5m                       | .timeout: -5m is out of range
            timeout: 48h                       | .timeout: 48h is more than a lifecycle hook can wait (at most 47h44m25s
            timeout: 47h, after: x, afterTimeout: 1h | .timeout: 47h is more than a lifecycle hook can wait (at most 46h44m25s
            timeout: 2h, heartbeatTimeout: 30s | .heartbeatTimeout: 30s would end the drain early
            heartbeatTimeout: 3h               | .heartbeatTimeout: 3h is out of range: use whole seconds, from 30s to 2h
            timout: 5m                         | .timout: is not a key here: did you mean timeout?
            on_missing: skip                   | .on_missing: is not a key here: did you mean onMissing?
            mode: enforc                       | .mode: enforc is not known: did you mean enforce?
            drainOnSpotInterruption: ture      | .drainOnSpotInterruption: ture is neither true nor false
            steps: []                          | .steps: is empty: list what to drain, like [nginx], or remove it to use auto
            steps: [sidekick]                  | .steps[0]: sidekick is not known: did you mean sidekiq?
            steps: [process]                   | .steps[0]: process needs either pidFile or match
            steps: {type: process, match: 'w-\\d+'}  | write [0-9] for
            steps: {type: process, match: '(?:a)'}   | write ( for (?:
            steps: {type: process, match: 'foo('}    | .steps.match: "foo(" is not a POSIX extended regex
            steps: {type: process, match: '*.py'}    | write .* for any text
            steps: [systemd]                   | .steps[0].unit: is missing
            steps: {type: port, port: 70000}   | .steps.port: 70000 is not a port
            steps: {type: nginx, pidFile: a}   | .steps.pidFile: a is not an absolute path
            steps: {type: nginx, port: 80}     | .steps.port: is not a key here
            steps: {type: process, match: a, signal: KILL} | .steps.signal: KILL is not known: use one of TERM, QUIT
            after: [{echo done: now}]          | should be text: if it holds `: `
            attachPolicyToRole: "arn:aws:iam::1:role/x" | give the name alone
            autoScalingGroup: a, beanstalkEnvironment: shop | keep one target
            autoScalingGroup: ""               | .autoScalingGroup: is missing
            tags: {"aws:x": y}                 | do not start with aws:
            tags: [a]                          | should be a map
            newGroup: {launchTemplate: abc, subnets: subnet-1, minSize: 3, maxSize: 2} | .newGroup.maxSize: 2 is below minSize
            newGroup: {launchTemplate: abc, subnets: subnet-1, minSize: 1, maxSize: 2}, mode: off | would delete the group
            """)
    void namesThePlaceTheValueAndTheFix(String entry, String message) {
        assertThat(problems("defaults: {steps: nginx}\nenvironments:\n  shop: {" + entry + "}"))
                .singleElement()
                .asString()
                .startsWith("environments.shop")
                .contains(message);
    }

    @Test
    void reportsAllMistakesTogetherAndOneInTheDefaultsOnce() {
        assertThat(problems("""
                        dispacher: shared
                        timeout: 5m
                        logRetentionDays: 31
                        rolePath: platform
                        defaults: {steps: nginx, timeout: 5}
                        environments: {shop: {}, blog: {mode: x}, db: {}}
                        """))
                .extracting(problem -> problem.substring(0, problem.indexOf(": ")))
                .containsExactlyInAnyOrder(
                        "graceful-drain:dispacher",
                        "graceful-drain:timeout",
                        "logRetentionDays",
                        "rolePath",
                        "defaults.timeout",
                        "environments.blog.mode",
                        "environments.db names no target, so its key is the environment");
    }

    @Test
    void refusesAConfigWithNoEnvironmentsKeySinceItWouldRemoveEveryHook() {
        assertThat(problems("aws:region: us-east-1")).singleElement().asString().contains("environments: is missing");
        assertThat(parse("environments: {}").environments()).isEmpty();
    }

    @Test
    void refusesTwoEntriesForOneGroupOrOneIdentity() {
        assertThat(problems("""
                        defaults: {steps: nginx}
                        environments: {shop: {}, web1: {beanstalkEnvironment: shop}, web2: {renamedFrom: shop}}
                        """))
                .satisfiesExactly(
                        first -> assertThat(first).contains("web1: names the same group as environments.shop"),
                        second -> assertThat(second)
                                .contains("web2: would have the same resources as environments.shop"));
    }

    @Test
    void neverPrintsAValueUnderASecretKey() {
        RawConfig decrypted = new RawConfig(
                Map.of("graceful-drain:environments", """
                        {"shop": {"steps": ["hunter2", {"type": "nginx", "pidFile": "hunter2"}], "timeout": "hunter2",
                          "after": [{"a": "hunter2"}], "tags": {"a": "hunter2!"}}}""", "graceful-drain:defaults", "{hunter2"),
                Set.of("graceful-drain:environments", "graceful-drain:defaults"));

        assertThat(catchThrowableOfType(ConfigException.class, () -> StackConfig.parse(decrypted))
                        .problems())
                .hasSize(6)
                .noneMatch(problem -> problem.contains("hunter2"));
    }

    @Test
    void readsNumbersAndFlagsAsPulumiTypesThem() {
        RawConfig typed = RawConfig.fromEnvironment(Map.of("PULUMI_CONFIG", """
                {"graceful-drain:environments": "{\\"a\\":{\\"autoScalingGroup\\":12345,\\"drainOnSpotInterruption\\":true,\\"steps\\":{\\"type\\":\\"port\\",\\"port\\":80}}}"}"""));

        assertThat(StackConfig.parse(typed))
                .isEqualTo(
                        parse(
                                "environments: {a: {autoScalingGroup: 12345, drainOnSpotInterruption: True, steps: [{type: port, port: 80}]}}"));
    }
}
