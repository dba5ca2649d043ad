package dev.gracefuldrain.workloads;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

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
    private static final Map<String, String> NOT_RUN = Map.of(
            "resque", "resque-2.6.0: Waiting for mail",
            "solid-queue", "solid-queue-supervisor(1.1.0): supervising 11, 12",
            "gitlab-runner", "/usr/bin/gitlab-runner run --config /etc/gitlab-runner/config.toml",
            "github-runner", "/home/runner/bin/Runner.Listener run --startuptype service");

    private static final List<String> HELPERS = List.of(
            "/usr/bin/memcached -m 64",
            "/usr/lib/postgresql/15/bin/postgres -D /var/lib/postgresql",
            "/usr/lib/erlang/erts-13.1/bin/beam.smp -- -s rabbit boot",
            "/usr/bin/java -Xmx1g org.opensearch.bootstrap.OpenSearch",
            "/opt/fluent-bit/bin/fluent-bit -c fluent-bit.conf",
            "/usr/bin/ruby /usr/local/bin/fluentd -c fluent.conf",
            "/opt/datadog-agent/bin/agent/agent run",
            "/usr/bin/xray -f /var/log/xray/xray.log",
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
                        "",
                        "| Program | Name | Role | Signal | Idle when | What still cuts work short |\n|---|---|---|---|---|---|\n",
                        "\n"));
        String helpers = Catalog.programs().stream()
                .filter(program -> program.role() == Role.HELPER)
                .map(program -> "| " + program.name() + " | " + knownBy(program) + " |\n")
                .collect(joining("", "| Kind | Known by |\n|---|---|\n", ""));

        String page = TextFiles.read(Path.of("docs/workloads.md"));
        assertThat(page.contains(workloads) && page.contains(helpers))
                .as("docs/workloads.md has these tables:%n%n%s%s", workloads, helpers)
                .isTrue();
    }

    private static String row(Workload workload) {
        KnownProgram program = workload.program();
        String signal = program.traits().getOrDefault(Trait.SIGNAL, "none");
        return "| %s%s | `%s` | %s | %s | %s | %s |\n"
                .formatted(
                        workload.title(),
                        workload.wasRun() ? "" : " (not run)",
                        program.name(),
                        program.role() == Role.RUNNER
                                ? "worker"
                                : program.role().word().replace('-', ' '),
                        program.role() == Role.RUNNER ? "none; it is suspended" : signal,
                        idleWhen(program, signal),
                        workload.cutShortBy());
    }

    private static String idleWhen(KnownProgram program, String signal) {
        if (program.traits().containsKey(Trait.IDLE_TITLE)) {
            return "its title says so";
        }
        if (!signal.equals("none")) {
            return "it has exited";
        }
        return program.role() == Role.SERVER ? "it has no connection open" : "it runs no job";
    }

    private static String knownBy(KnownProgram program) {
        String names = "`" + program.runsAs().replace(" ", "`, `") + "`";
        return program.command().equals("^")
                ? names
                : names + ", matching `" + program.command().replace("|", "\\|") + "`";
    }
}
