package dev.gracefuldrain.workloads;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.collect.ImmutableListMultimap;
import dev.gracefuldrain.catalog.Catalog;
import dev.gracefuldrain.catalog.KnownProgram;
import dev.gracefuldrain.catalog.Role;
import dev.gracefuldrain.catalog.Trait;
import dev.gracefuldrain.catalog.Workload;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainStep;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Holds the catalog, its set-ups and its page together, and tries the entries whose programs are not run. */
@Execution(CONCURRENT)
class CatalogTest {
    /** Command lines from these programs' documentation and source, by the name of their entry. */
    private static final ImmutableListMultimap<String, String> NOT_RUN = ImmutableListMultimap.<String, String>builder()
            .put("dramatiq", "/srv/venv/bin/python3 /srv/venv/bin/dramatiq tasks --processes 2")
            .put("dramatiq", "python3 -m dramatiq tasks")
            .put("horizon", "/usr/bin/php8.2 /var/www/artisan horizon")
            .put("horizon", "php artisan horizon --environment=production")
            .put("resque", "resque-2.6.0: Waiting for mail")
            .put("resque", "resque-pool-master[shop]: managing [11, 12]")
            .put("shoryuken", "/srv/vendor/bundle/ruby/3.2.0/bin/shoryuken -R -C config/shoryuken.yml")
            .put("shoryuken", "ruby bin/shoryuken start -q mail")
            .put("good_job", "/usr/local/bundle/bin/good_job start")
            .put("good_job", "ruby bin/good_job --max-threads=5")
            .put("solid-queue", "solid-queue-supervisor(1.1.0): supervising 11, 12")
            .put("solid-queue", "solid-queue-fork-supervisor(1.3.0): supervising 11, 12")
            .put("solid-queue", "solid-queue-async-supervisor(1.3.0): supervising worker-1")
            .put("gitlab-runner", "/usr/bin/gitlab-runner run --config /etc/gitlab-runner/config.toml")
            .put("buildkite", "/usr/bin/buildkite-agent start")
            .put("github-runner", "/home/runner/bin/Runner.Listener run --startuptype service")
            .put("jenkins", "java -jar remoting.jar -workDir /home/jenkins")
            .put("jenkins", "java -jar /opt/agent.jar -url https://ci.example -secret @secret -name one")
            .build();

    /** These programs' children and other commands, which must not get the signal of their entry. */
    private static final List<String> NO_WORKLOADS = List.of(
            "/usr/bin/php8.2 artisan horizon:supervisor web-1:supervisor-1 redis",
            "/usr/bin/php8.2 artisan horizon:work redis --name=default",
            "resque-scheduler-4.10.2[production]: Schedules Loaded",
            "ruby bin/shoryuken sqs ls",
            "ruby bin/good_job cleanup_preserved_jobs",
            "/usr/bin/buildkite-agent bootstrap",
            "java -javaagent:/opt/agent.jar -jar shop.jar -secret x",
            "java -jar agent.jar");

    private static final List<String> HELPERS = List.of(
            "/usr/bin/memcached -m 64",
            "/usr/lib/postgresql/15/bin/postgres -D /var/lib/postgresql",
            "/usr/lib/erlang/erts-13.1/bin/beam.smp -- -s rabbit boot",
            "/usr/bin/java -Xmx1g org.opensearch.bootstrap.OpenSearch",
            "/opt/fluent-bit/bin/fluent-bit -c fluent-bit.conf",
            "/usr/bin/ruby /usr/local/bin/fluentd -c fluent.conf",
            "/opt/datadog-agent/bin/agent/agent run",
            "/usr/bin/xray -f /var/log/xray/xray.log",
            "splunkd -p 8089 start",
            "/opt/CrowdStrike/falcond",
            "/usr/sbin/zabbix_agent2 -c /etc/zabbix/zabbix_agent2.conf",
            "/usr/bin/vault agent -config=/etc/vault.d/agent.hcl",
            "/usr/local/bin/cloud-sql-proxy shop:europe-west1:main",
            "/usr/bin/stunnel4 /etc/stunnel/redis.conf",
            "/usr/sbin/dnsmasq -k",
            "/usr/bin/python3 /usr/local/bin/memmon -a 200MB",
            "puma 5.6.7 (tcp://127.0.0.1:22221) [healthd]",
            "tail -F /var/log/sidekiq.log");

    @Test
    void aWorkloadIsSaidToHaveBeenRunOnlyIfItHasASetUp() {
        List<String> run = SetUps.ALL.stream().map(SetUp::workload).toList();

        assertThat(Catalog.workloads()).allSatisfy(workload -> {
            assertThat(run.contains(workload.title())).as(workload.title()).isEqualTo(workload.wasRun());
            assertThat(NOT_RUN.containsKey(workload.program().name())).isEqualTo(!workload.wasRun());
        });
    }

    @Test
    void theWorkloadsThatCannotBeInstalledAreRecognisedByTheirCommandLines() {
        try (Scene scene = Scene.start()) {
            Bystanders titled = Bystanders.start(new App(scene.machine), List.copyOf(NOT_RUN.values()));

            String probe = scene.send(Scene.spec(DrainStep.auto()), Map.of("Mode", "probe"))
                    .endsWith(0, "probe-passed");

            assertThat(NOT_RUN.keySet()).allSatisfy(name -> assertThat(probe).contains("work " + name + ": covered"));
            titled.assertUntouched();
        }
    }

    @Test
    void eachCommandLineGetsTheSignalOfItsEntry() {
        try (Scene scene = Scene.start()) {
            Bystanders titled = Bystanders.start(new App(scene.machine), List.copyOf(NOT_RUN.values()));
            List<String> signals = Catalog.programs().stream()
                    .filter(program -> !"none".equals(program.traits().get(Trait.SIGNAL)))
                    .flatMap(program -> NOT_RUN.get(program.name()).stream()
                            .map(title -> "SIG" + program.traits().get(Trait.SIGNAL) + " " + title))
                    .toList();

            scene.assertHeldBy(scene.drain(Scene.spec(DrainStep.auto())));

            assertThat(titled.signals()).containsExactlyInAnyOrderElementsOf(signals);
        }
    }

    @Test
    void theirChildrenAndOtherCommandsAreNotTakenForThem() {
        try (Scene scene = Scene.start()) {
            Bystanders.start(new App(scene.machine), NO_WORKLOADS);

            String probe = scene.send(Scene.spec(DrainStep.auto()), Map.of("Mode", "probe"))
                    .command()
                    .await()
                    .stdout();

            assertThat(probe).contains("outcome: probe-");
            assertThat(NOT_RUN.keySet()).allSatisfy(name -> assertThat(probe).doesNotContain("work " + name + ":"));
        }
    }

    @Test
    void noHelperIsSignalledOrWaitedForEvenInTheProcfile() {
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            app.startProcfileUnit("redis", "redis-server --bind 127.0.0.1 --save ''");
            HELPERS.forEach(title -> app.startProcfileUnit("helper" + HELPERS.indexOf(title), Bystanders.line(title)));
            Bystanders helpers = Bystanders.awaitStart(app, HELPERS);
            app.awaitPort(6379);
            String redis = app.run("redis-cli info server | grep run_id");

            scene.drain(Scene.spec(DrainStep.auto())).endsWith(12, "nothing-found");

            helpers.assertUntouched();
            assertThat(app.run("redis-cli info server | grep run_id")).isEqualTo(redis);
        }
    }

    @Test
    void thePageHasTheTablesThatTheCatalogGives() {
        String workloads = Catalog.workloads().stream()
                .map(CatalogTest::row)
                .collect(joining(
                        "", "| Program | Name | Signal | What still cuts work short |\n|---|---|---|---|\n", "\n"));
        String helpers = Catalog.programs().stream()
                .filter(program -> program.role() == Role.HELPER)
                .map(program -> "| " + program.name() + " | " + knownBy(program) + " |\n")
                .collect(joining("", "| Kind | Known by |\n|---|---|\n", ""));

        assertThat(TextFiles.read(Path.of("docs/workloads.md")).contains(workloads))
                .as("docs/workloads.md has this table:%n%n%s", workloads)
                .isTrue();
        assertThat(TextFiles.read(Path.of("scripts/drain/README.md")).contains(helpers))
                .as("scripts/drain/README.md has this table:%n%n%s", helpers)
                .isTrue();
    }

    private static String row(Workload workload) {
        KnownProgram program = workload.program();
        String signal = program.traits().getOrDefault(Trait.SIGNAL, "none");
        return "| %s%s | `%s` | %s | %s |\n"
                .formatted(
                        workload.title(),
                        workload.wasRun() ? "" : " (not run)",
                        program.name(),
                        program.role() == Role.RUNNER ? "none; it is suspended" : signal,
                        workload.cutShortBy());
    }

    private static String knownBy(KnownProgram program) {
        String names = "`" + program.runsAs().replace(" ", "`, `") + "`";
        return program.command().equals("^")
                ? names
                : names + ", matching `" + program.command().replace("|", "\\|") + "`";
    }
}
