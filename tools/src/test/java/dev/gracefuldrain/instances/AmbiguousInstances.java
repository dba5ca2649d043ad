package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.HomeMadeInstances.pollers;
import static dev.gracefuldrain.instances.InstanceTrial.HELD;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.ServingInstances.behindNginx;
import static dev.gracefuldrain.instances.ServingInstances.serving;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;
import static dev.gracefuldrain.instances.TypicalInstances.gunicorn;

import java.time.Duration;
import java.util.List;

/** From outside, each of these looks like another instance that needs the opposite, so a drain gets it wrong. */
final class AmbiguousInstances {
    static final List<TypicalInstance> ALL = List.of(
            ec2(
                            "a poller with no handler in the team's own package",
                            m -> m.packaged("orders", m.app.worker("no-handler")),
                            QUEUE)
                    .cannotBeJudged("it looks like a vendor's agent, which must never be signalled"),
            ec2("a poller that cron has just started", m -> m.cron(m.poller()), QUEUE)
                    .busyOrIdle(HELD)
                    .cannotBeJudged("it looks like a job that cleans up on TERM, which must run to its end"),
            ec2("a poller that was just typed into tmux", m -> m.tmux(m.poller()), QUEUE)
                    .busyOrIdle(HELD)
                    .cannotBeJudged("it looks like a migration that cleans up on TERM, which must run to its end"),
            ec2(
                            "a loop in tmux that mostly sleeps",
                            m -> m.tmux("while true; do date; sleep 2; done").unit("orders", m.poller()),
                            QUEUE)
                    .busyOrIdle(HELD)
                    .cannotBeJudged("it looks like a backfill that rests between its rows"),
            ec2(
                            "a question that nobody answers in a login",
                            m -> m.tmux("rm -i records.py").unit("orders", m.poller()),
                            QUEUE)
                    .busyOrIdle(HELD)
                    .cannotBeJudged("it looks like a task that waits for a key while it works"),
            ec2(
                            "a task that began at boot, 20 minutes ago",
                            m -> {},
                            startedBy(
                                    (m, job) -> m.cron(m.program("task " + job)).ago(Duration.ofMinutes(20))))
                    .busy("unverified")
                    .cannotBeJudged("it looks like a poller that cron started at boot, which would never end"),
            ec2(
                            "a unit with a port for metrics that calls the site",
                            m -> m.nginx("return 200;").unit("orders", pollers(m, "calls-a-sidecar 80")),
                            QUEUE)
                    .cannotBeJudged("it looks like a sidecar that the site calls, which must be stopped last"),
            ec2(
                            "a proxy that keeps a Unix socket open",
                            m -> behindNginx(m.unit(
                                            "web", gunicorn() + " --threads 4 --keep-alive 600 -b unix:/run/web.sock"))
                                    .packaged("tunnel", serving(m, "keep-open /run/web.sock"), "RestartSec=60"),
                            REQUEST)
                    .busyOrIdle(HELD)
                    .cannotBeJudged("it looks like a request, since a Unix socket does not show who spoke last"));

    private AmbiguousInstances() {}
}
