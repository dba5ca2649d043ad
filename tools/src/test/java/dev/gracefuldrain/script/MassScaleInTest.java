package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A hundred drains take two cores, which would starve any test beside them. */
@Isolated
class MassScaleInTest {
    private static final int DRAINS = 100;

    /** The drains share one machine and one worker. Each has an instance and a hook of its own in the local AWS. */
    @Test
    @Tag("large")
    void aHundredThrottledDrainsAllCompleteAndSpreadTheirHeartbeats() throws IOException {
        try (LocalAws aws = LocalAws.start("eu-west-1")) {
            List<Termination> holds = IntStream.range(0, DRAINS)
                    .mapToObj(n -> throttledHold(aws, "group-" + n))
                    .toList();
            int[] ports = holds.stream()
                    .mapToInt(hold -> hold.instance().metadata().endpoint().getPort())
                    .toArray();
            try (LocalInstance machine = Instances.start(InstanceOptions.defaults()
                    .reaching(ports)
                    .reaching(aws.endpoint().getPort()))) {
                Listener worker = Listener.prepare(machine, "worker").start("worker");
                DrainSpec spec = Scene.spec(DrainStep.processByPidFile(worker.record() + ".pids"));
                List<Drain> drains = new ArrayList<>();
                for (int n = 0; n < DRAINS; n++) {
                    String name = "group-" + n;
                    Path script = Files.writeString(
                            machine.folder().resolve(name),
                            Python.runs(
                                    Documents.script(spec, Map.of("GroupName", name, "HookName", name)),
                                    Python.usual()));
                    drains.add(new Drain(machine.start(Command.of("bash", script.toString())
                            .with(Scene.environmentOf(aws, holds.get(n).instance())))));
                }

                Await.until(
                        "two good heartbeats from each",
                        () -> holds.stream()
                                .allMatch(hold -> heartbeats(aws, hold).size() >= 2));
                worker.finish();

                drains.forEach(drain -> drain.endsWith(0, "drained"));
                assertThat(holds).noneMatch(Termination::isHeld);
                // The mean pause is 6 s. Load can only lengthen one, so a shorter one is the jitter's doing.
                assertThat(holds.stream()
                                .map(hold -> heartbeats(aws, hold))
                                .map(beats -> Duration.between(
                                        beats.get(0).at(), beats.get(1).at())))
                        .anyMatch(pause -> pause.toMillis() < 5_900)
                        .anyMatch(pause -> pause.toMillis() > 6_500);
            }
        }
    }

    private static Termination throttledHold(LocalAws aws, String name) {
        Group group = aws.autoScaling().createGroup(name);
        group.putHook(Hook.terminating(name, Duration.ofMinutes(10)));
        Instance instance = group.launch(aws.iam().administrator());
        aws.faults().add(Fault.throttle(Scene.HEARTBEAT).from(instance.id()).times(1));
        aws.faults().add(Fault.throttle(Scene.COMPLETE).from(instance.id()).times(1));
        return group.scaleIn(instance);
    }

    private static List<Call> heartbeats(LocalAws aws, Termination hold) {
        return aws.journal().calls(Scene.HEARTBEAT).stream()
                .filter(call ->
                        call.succeeded() && call.caller().equals(hold.instance().id()))
                .toList();
    }
}
