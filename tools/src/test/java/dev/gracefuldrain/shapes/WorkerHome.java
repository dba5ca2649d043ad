package dev.gracefuldrain.shapes;

import java.util.Map;

/** Where a history's worker runs, and how a deploy, an operator and a team's own hooks stop and start it there. */
public enum WorkerHome {
    PROCFILE,
    PROCFILE_WITH_A_SHELL,
    PROCFILE_POOL,
    PROCFILE_WITH_NO_HANDLER,
    SUPERVISORD,
    CONTAINER;

    private static final String DOCKER = "DOCKER_CONFIG=/run/docker-client docker --host unix:///run/docker.sock ";

    /** Whether the script must quiet this worker. One that refused everything would keep its promise too. */
    public boolean mustBeAccepted() {
        return this != PROCFILE_WITH_NO_HANDLER;
    }

    /** Docker and supervisord have no state in which a worker that is started takes no job. */
    boolean canStartIdle() {
        return this != SUPERVISORD && this != CONTAINER;
    }

    String steps() {
        return this == SUPERVISORD ? "{type: process, match: job-worker}" : "auto";
    }

    void start(Host host) {
        Application app = host.app;
        switch (this) {
            case PROCFILE -> app.startProcfileUnit("jobs", app.worker("plain"));
            case PROCFILE_WITH_A_SHELL ->
                app.startProcfileUnit("jobs", app.write("jobs.sh", "#!/bin/sh\n" + app.worker("plain")));
            case PROCFILE_POOL -> app.startProcfileUnit("jobs", app.worker("pool"));
            case PROCFILE_WITH_NO_HANDLER -> app.startProcfileUnit("jobs", app.worker("no-handler"));
            case SUPERVISORD -> {
                Supervisor.SUPERVISORD.startAsUnit(app, Map.of(Supervisor.MAIN, app.worker("plain")));
                app.run("systemctl --quiet add-wants default.target " + Supervisor.UNIT);
            }
            case CONTAINER -> Containers.start(host).startWorker();
        }
        host.records.awaitPids("workers", 1);
    }

    /** The line with which a team's hook asks the worker to stop. It fails if the worker has ended already. */
    String stopLine(Application app) {
        return switch (this) {
            case SUPERVISORD -> supervisorctl(app) + " stop all";
            case CONTAINER -> DOCKER + "stop jobs";
            default -> "systemctl kill jobs";
        };
    }

    String restartLine(Application app) {
        return switch (this) {
            case SUPERVISORD ->
                "until " + supervisorctl(app) + " pid; do sleep 0.2; done; " + supervisorctl(app) + " restart all";
            case CONTAINER -> DOCKER + "restart jobs";
            default -> "systemctl restart jobs";
        };
    }

    private static String supervisorctl(Application app) {
        return "timeout 60 " + Supervisor.supervisorctl(app);
    }
}
