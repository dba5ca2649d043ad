package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class PortStepTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.port(8000));

    @Test
    void anOpenRequestIsAwaitedAndItsServerIsNotSignalled() {
        try (Scene scene = Scene.start()) {
            Workload server = scene.workloads(SPEC).get(0);
            Job job = server.start(Work.untilTold());

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            job.finish();

            scene.assertReleasedBy(drain);
            job.await(JobState.FINISHED);
            assertThat(scene.machine.isRunning(server.pid())).isTrue();
        }
    }

    @Test
    void aJobWhoseCallerTimedOutIsAwaitedAfterNginxHasGone() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.nginx(), DrainStep.port(8000));
            Workloads workloads = scene.workloads(spec);
            Job job = workloads.get(1).start(Work.untilTold());
            job.abandon();

            Drain drain = scene.drain(spec);
            Await.until(
                    "nginx to exit",
                    () -> !scene.machine.isRunning(workloads.get(0).pid()));
            scene.assertHeldBy(drain);
            job.finish();

            scene.assertReleasedBy(drain);
            job.await(JobState.FINISHED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"::1", "127.0.0.1"})
    void aRequestToAServerThatListensOnIpv6IsAwaited(String caller) {
        String server = """
                import os, socket, sys, time
                server = socket.create_server(("::", 8000), family=socket.AF_INET6, dualstack_ipv6=True)
                caller = socket.create_connection((sys.argv[1], 8000))
                request = server.accept()
                print("open", flush=True)
                while not os.path.exists("/run/answered"):
                    time.sleep(0.1)
                """;
        try (Scene scene = Scene.start()) {
            RunningCommand request = scene.machine.start(Command.of("/usr/bin/python3", "-c", server, caller));
            Await.until("the request", () -> request.stdout().contains("open"));

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            scene.machine.run(Command.of("touch", "/run/answered"));

            scene.assertReleasedBy(drain);
        }
    }

    @Test
    void aPortThatNothingServesIsNothingFound() {
        try (Scene scene = Scene.start()) {
            assertThat(scene.drain(SPEC).endsWith(12, "nothing-found")).contains("found no server on port 8000");
        }
    }
}
