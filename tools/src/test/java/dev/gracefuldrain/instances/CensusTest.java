package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.InstanceTrial.AUTO;
import static dev.gracefuldrain.instances.Machine.Platform.BEANSTALK;
import static dev.gracefuldrain.instances.Machine.Platform.EC2;
import static dev.gracefuldrain.instances.TypicalInstances.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainStep;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Each process belongs to a service, and the probe and the log say what becomes of each. */
@Execution(CONCURRENT)
class CensusTest {
    private static final String SERVICE_LINE =
            "probe service .+: (work|scheduler|job|unknown|helper|system|ignored|unplaced); .+; pid \\d+.*";

    @Test
    void theProbeGivesEachServiceItsKindAndAReason() {
        try (Machine machine = new Machine(EC2)) {
            InstanceTrial.begin(named("ec2: a timer's task"), machine);
            machine.redis().unit("orders", machine.poller()).unit("metrics", machine.program("clock"));
            long orders = machine.records.awaitPids("workers", 1).get(0);
            long stray = machine.app.start("sleep 1h").pid();

            String output = machine.probe(AUTO.withIgnore(List.of("^metrics")));

            assertThat(output.lines().filter(line -> line.startsWith("probe service ")))
                    .as(output)
                    .isNotEmpty()
                    .allMatch(line -> line.matches(SERVICE_LINE));
            assertThat(output)
                    .containsPattern(service("nginx", "work"))
                    .containsPattern(service("gunicorn", "work"))
                    .containsPattern(service("cron", "scheduler"))
                    .containsPattern(service("report", "job"))
                    .containsPattern(service("redis", "helper"))
                    .containsPattern(service("gssproxy", "system"))
                    .containsPattern(service("amazon-ssm-agent", "(system|helper)"))
                    .containsPattern(service("metrics", "ignored"))
                    .containsPattern(service("", "unplaced") + ".+; pid " + stray + "\\b")
                    .containsPattern(service("orders", "unknown") + ".+; pid " + orders
                            + "; add .*orders.*; or ignore .*orders");
            assertThat(output.lines().filter(line -> line.contains(": unknown; ")))
                    .hasSize(1);
            assertThat(machine.records.signalsTo("worker")).isEmpty();
        }
    }

    @Test
    void theProbeWarnsOfAWorkerWithNoHandlerAndGivesTheCure() {
        try (Machine machine = new Machine(BEANSTALK)) {
            InstanceTrial.begin(named("beanstalk: a poller with metrics and no handler"), machine);

            assertThat(machine.probe(AUTO).lines())
                    .anySatisfy(
                            line -> assertThat(line).startsWith("probe warn").contains("worker", "TERM", "handle"));
        }
    }

    @Test
    void theProbeWarnsOfAWebSocketThatWouldHoldNginx() {
        try (Machine machine = new Machine(EC2)) {
            machine.unit("chat", machine.program("server 8000")).nginx();
            assertThat(machine.probe(AUTO)).doesNotContain("worker_shutdown_timeout");

            machine.app.start(machine.program("websocket 80"));
            machine.awaiting("websockets");

            // For its first seconds, a WebSocket looks like a reply that is still being written.
            Await.until("the probe to warn", () -> {
                Scene.letTimePass();
                return machine.probe(AUTO)
                        .lines()
                        .anyMatch(line -> line.matches("probe warn .*worker_shutdown_timeout"));
            });
        }
    }

    @Test
    void withoutAutoAnUnknownUnitIsOnlyListed() {
        try (Machine machine = new Machine(EC2)) {
            machine.nginx("return 200;").unit("orders", machine.poller());
            long orders = machine.records.start("job");

            String log = new Drain(machine.drain(Scene.spec(DrainStep.nginx()))).endsWith(0, "drained");

            assertThat(machine.records.signalsTo("worker")).isEmpty();
            assertThat(machine.scene.machine.processState(orders).orElseThrow()).isIn('R', 'S');
            assertThat(log).containsPattern("Left running: .*orders");
        }
    }

    @Test
    void noSchedulerStartsAJobOnceTheDrainHasBegun() {
        try (Machine machine = new Machine(EC2)) {
            machine.unit("orders", machine.poller()).records.start("job");
            machine.cronEachSecond(machine.program("tick cron")).timer("tick", machine.program("tick timer"), "200ms");
            for (String scheduler : List.of("cron", "timer")) {
                Await.until(
                        scheduler + " to start its second job",
                        () -> machine.records.started().stream()
                                        .filter(job -> job.contains(scheduler))
                                        .count()
                                > 1);
            }

            RunningCommand script = machine.drain(AUTO);
            Await.until(
                    "the script to wait",
                    () -> !script.isAlive() || script.stdout().contains("waiting for"));
            // A job that was started just before needs a moment to write its record.
            Scene.letTimePass();
            List<String> before = machine.records.started();
            machine.at(machine.program("tick at"));
            Scene.letTimePass();
            Scene.letTimePass();

            assertThat(machine.records.started()).as(script.stdout()).isEqualTo(before);
            machine.records.finish("job");
            new Drain(script).endsWith(0, "drained");
            assertThat(machine.records.started())
                    .allMatch(job -> machine.records.finishedAt(job).isPresent(), "finished");
        }
    }

    private static String service(String name, String kind) {
        return "(?m)^probe service [^;\n]*" + name + "[^;\n]*: " + kind + "; ";
    }
}
