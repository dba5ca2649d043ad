package dev.gracefuldrain.workloads;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One set-up drained with no steps while it has a job, judged by the job's own record.
 *
 * @param faults what went wrong for the work, in words
 */
public record AutoDrain(List<String> faults, CommandResult script) {
    /** The job is told to finish this long after the script has begun to wait. */
    public static AutoDrain of(SetUp setUp, Duration length) {
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            Optional<RunningCommand> caller = setUp.startBusy(app, "slow");
            boolean callerLeft = setUp.abandonRequest(app, "left");

            RunningCommand script = scene.drain(Scene.spec(DrainStep.auto())).command();
            Await.until(
                    "the script to wait",
                    () -> !script.isAlive() || script.stdout().contains("waiting for"));
            setUp.offer(app, "next");
            Uninterruptibles.sleepUninterruptibly(length);

            List<String> faults = new ArrayList<>();
            if (finish(scene, app, script, "slow", faults)
                    && caller.filter(each -> !each.await().stdout().equals("done 200"))
                            .isPresent()) {
                faults.add("the caller got no reply");
            }
            if (callerLeft) {
                Scene.letTimePass();
                finish(scene, app, script, "left", faults);
            }
            CommandResult result = script.await();
            if (app.hasStarted("next")) {
                faults.add("a new job was started");
            }
            return new AutoDrain(List.copyOf(faults), result);
        }
    }

    /** The same set-up once it has finished a job, and has no other. */
    public static AutoDrain ofIdle(SetUp setUp) {
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            Optional<RunningCommand> caller = setUp.startBusy(app, "first");
            app.finish("first");
            Await.until("the first job to finish", () -> app.hasFinished("first"));
            caller.ifPresent(RunningCommand::await);
            return new AutoDrain(
                    List.of(),
                    scene.drain(Scene.spec(DrainStep.auto())).command().await());
        }
    }

    /** The first word of the outcome. */
    public String outcome() {
        return script.stdout().replaceFirst("(?s).*outcome: ([\\w-]+).*", "$1");
    }

    private static boolean finish(Scene scene, App app, RunningCommand script, String job, List<String> faults) {
        if (!scene.isHeld()) {
            faults.add("released while job " + job + " had not finished");
            return false;
        }
        app.finish(job);
        Await.until(
                () -> "job " + job + " to finish:\n" + script.stdout(),
                Await.PATIENCE,
                () -> app.hasFinished(job) || !script.isAlive());
        if (!app.hasFinished(job)) {
            faults.add("job " + job + " was lost");
        }
        return app.hasFinished(job);
    }
}
