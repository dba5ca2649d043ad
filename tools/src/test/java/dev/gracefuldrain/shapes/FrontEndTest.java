package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.SqsdModel;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** nginx and sqsd, where an exit is not the end of the work. */
@Execution(CONCURRENT)
class FrontEndTest {
    private static final int REPLY_BYTES = 2_000_000;

    @Test
    void aReplyThatNginxLeftInASlowClientsSocketHoldsTheInstanceUntilItIsSent() {
        try (Host host = Host.start()) {
            Daemon client = startDownload(host, "slow");

            Drain drain = host.drain("nginx");
            host.keepWorking(drain);

            assertThat(host.app.run("pgrep --count --exact nginx || true")).isEqualTo("0\n");
            host.assertFinishes(drain, "download");
            Await.until("the client to count", () -> !client.output().isEmpty());
            assertThat(client.output()).isEqualTo(REPLY_BYTES + "\n");
        }
    }

    @Test
    void aClientThatHasStalledForGoodDoesNotHoldTheInstanceToTheDeadline() {
        try (Host host = Host.start()) {
            startDownload(host, "stalled");

            Release release = host.awaitRelease(host.drain("nginx"));

            assertThat(release.outcome()).as(release.log()).isEqualTo("drained");
        }
    }

    @Test
    void aProbeLeavesTheFoldersOfAnNginxThatIsNotRootAsTheyWere() {
        try (Host host = Host.start()) {
            host.app.requireOtherUsers();
            String config = host.app.nginxConfig("", """
                    listen 8080;
                    location / { proxy_pass http://127.0.0.1:8080/stored; }
                    location /stored { return 200; }""");
            host.app.start("setpriv --reuid=www-data --regid=www-data --clear-groups " + Programs.require("nginx")
                    + " -e stderr -c " + config);
            host.app.awaitPort(8080);
            String upload =
                    "head -c 500000 /dev/zero | curl -s -o /dev/null -w '%{http_code}' --data-binary @- 127.0.0.1:8080";
            assertThat(host.app.run(upload)).isEqualTo("200");
            String owners = "stat -c '%n %U %G %a' nginx*";
            String before = host.app.run(owners);

            String output = host.scene
                    .send(Host.spec("steps: [beanstalkWorker]"), Map.of("Mode", "probe"))
                    .command()
                    .await()
                    .stdout();

            assertThat(output).contains("found the application on 8080");
            assertThat(host.app.run(owners)).isEqualTo(before);
            assertThat(host.app.run(upload)).isEqualTo("200");
        }
    }

    @Test
    void aBeanstalkWorkerWithNoNginxAndABacklogIsReleasedAfterTheJobsInFlight() {
        try (Host host = Host.start()) {
            DrainSpec spec = Host.spec("steps: [{type: beanstalkWorker, optional: true}]");
            SqsdModel usual = SqsdModel.defaults();
            SqsdModel oneAtATime = new SqsdModel(
                    1,
                    usual.visibilityTimeout(),
                    usual.inactivityTimeout(),
                    usual.errorVisibilityTimeout(),
                    usual.returnTime(),
                    usual.quirks());
            Workload worker = Instances.orSkip(
                            () -> Workloads.start(host.scene.machine, spec.steps(), Supervision.BARE, oneAtATime))
                    .get(0);
            host.app.run("kill $(</run/nginx.pid); while [[ -e /run/nginx.pid ]]; do sleep 0.05; done");
            host.app.start(host.app.python("port-proxy.py 5000"));
            host.app.awaitPort(80);
            Job first = worker.start(Work.untilTold());
            List<Job> backlog = Stream.generate(() -> worker.offer(Work.lasting(Duration.ofSeconds(5))))
                    .limit(30)
                    .toList();

            Drain drain = host.scene.drain(spec);
            host.awaitWaiting(drain);
            first.finish();
            Release release = host.assertDrained(drain);
            host.scene.machine.kill();

            assertThat(first.state()).as(release.log()).isEqualTo(JobState.FINISHED);
            assertThat(backlog).extracting(Job::state).as(release.log()).doesNotContain(JobState.LOST);
            assertThat(backlog)
                    .filteredOn(job -> job.record().runs() > 0)
                    .as(release.log())
                    .hasSizeLessThanOrEqualTo(1);
        }
    }

    private static Daemon startDownload(Host host, String pace) {
        host.app.run("head -c " + REPLY_BYTES + " /dev/zero >big");
        // The kernel then takes the whole reply at once, as it does on a connection that has been fast before.
        host.app.run("echo 4096 4194304 4194304 >/proc/sys/net/ipv4/tcp_wmem");
        host.app.startNginx("root " + host.app.folder + ";");
        Daemon client = host.app.start(host.app.python("slow-client.py " + pace));
        host.records.awaitStart("download");
        return client;
    }
}
