package dev.gracefuldrain.shapes;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.testing.Programs;
import java.util.Map;
import java.util.TreeMap;

/** What starts a worker and keeps it running. On its own stop each kills after 2 s, and pm2 after 1.6 s. */
enum Supervisor {
    NONE,
    SYSTEMD_SIMPLE,
    SYSTEMD_FORKING,
    SYSTEMD_NOTIFY,
    SUPERVISORD,
    RUNIT,
    PM2,
    FOREMAN,
    UNKNOWN;

    /** The program that the supervisors of one program run. */
    static final String MAIN = "main";

    static final String UNIT = "jobs";

    private static final String RESTARTS = "\nRestart=always\nTimeoutStopSec=2";

    boolean isSystemd() {
        return this == SYSTEMD_SIMPLE || this == SYSTEMD_FORKING || this == SYSTEMD_NOTIFY;
    }

    boolean runsSeveralPrograms() {
        return this == SUPERVISORD || this == RUNIT || this == PM2 || this == FOREMAN;
    }

    /** Starts these command lines, by name. Only systemd is itself run as a unit. */
    void start(Application app, Map<String, String> lines) {
        if (isSystemd()) {
            startAsUnit(app, lines);
        } else {
            app.start(configure(app, lines));
        }
    }

    /** Starts these command lines in the unit {@link #UNIT}, which has the settings that the supervisor ships with. */
    void startAsUnit(Application app, Map<String, String> lines) {
        String line = configure(app, lines);
        String settings =
                switch (this) {
                    case NONE -> "ExecStart=" + line;
                    case SYSTEMD_SIMPLE -> "ExecStart=" + line + RESTARTS;
                    case SYSTEMD_NOTIFY -> "Type=notify\nNotifyAccess=all\nExecStart=" + line + RESTARTS;
                    case SYSTEMD_FORKING ->
                        "Type=forking\nPIDFile=/run/forked.pid\nExecStart="
                                + app.write("daemonise", "#!/bin/sh\nsetsid " + line + " &\necho $! >/run/forked.pid")
                                + RESTARTS;
                    case SUPERVISORD ->
                        "ExecStart=" + line + "\nExecStop=" + supervisorctl(app)
                                + " shutdown\nKillMode=process\nRestart=on-failure";
                    case RUNIT -> "ExecStart=" + line + "\nKillSignal=SIGHUP\nKillMode=process" + RESTARTS;
                    case PM2 ->
                        "Type=forking\nPIDFile=/run/pm2/pm2.pid\nExecStart=" + line + "\nExecStop=" + pm2()
                                + " kill\nRestart=on-failure";
                    case FOREMAN, UNKNOWN -> "ExecStart=" + line + "\nRestart=always";
                };
        app.startUnit(UNIT, settings);
    }

    /** The line that stops the programs as the supervisor itself does, and returns when a shutdown would go on. */
    String stopLine(Application app) {
        return switch (this) {
            case SYSTEMD_SIMPLE, SYSTEMD_FORKING, SYSTEMD_NOTIFY -> "systemctl stop " + UNIT;
            case SUPERVISORD -> supervisorctl(app) + " stop all";
            case RUNIT -> "sv -w 2 force-stop " + app.file("service/" + MAIN);
            case PM2 -> pm2() + " kill";
            case FOREMAN, UNKNOWN -> stopByPid("$(<supervisor.pid)");
            // A shutdown sends TERM to every process.
            case NONE ->
                "tree() { echo $1; for child in $(pgrep -P $1); do tree $child; done; }; "
                        + stopByPid("$(tree $(<" + MAIN + ".pid))");
        };
    }

    static String supervisorctl(Application app) {
        return Programs.require("supervisorctl") + " -c " + app.file("supervisord.conf");
    }

    private static String stopByPid(String pids) {
        return "pids=" + pids
                + "; kill $pids; for pid in $pids; do timeout 3 tail -s 0.1 --pid $pid -f /dev/null; done";
    }

    private static String pm2() {
        return Application.requireNodePackage("pm2").resolve("bin/pm2").toString();
    }

    /** Writes the supervisor's files, and returns the command line that starts it. */
    private String configure(Application app, Map<String, String> lines) {
        Map<String, String> programs = new TreeMap<>();
        lines.forEach((name, line) -> programs.put(name, app.startScript(name, line)));
        return switch (this) {
            case NONE, SYSTEMD_SIMPLE, SYSTEMD_FORKING, SYSTEMD_NOTIFY -> app.file(MAIN);
            case SUPERVISORD -> {
                String config = """
                        [supervisord]
                        nodaemon=true
                        logfile=/run/supervisord.log
                        pidfile=/run/supervisord.pid
                        childlogdir=/run
                        [unix_http_server]
                        file=/run/supervisor.sock
                        [rpcinterface:supervisor]
                        supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
                        [supervisorctl]
                        serverurl=unix:///run/supervisor.sock
                        """
                        + each(
                                programs,
                                "[program:%s]\ncommand=%s\nautorestart=true\nstartsecs=0\nstopwaitsecs=2",
                                "\n");
                yield Programs.require("supervisord") + " -c " + app.write("supervisord.conf", config);
            }
            case RUNIT -> {
                programs.forEach(
                        (name, program) -> app.write("service/" + name + "/run", "#!/bin/sh\nexec " + program));
                yield Programs.require("runsvdir") + " -P " + app.file("service");
            }
            case PM2 -> {
                String apps = each(programs, "{\"name\": \"%s\", \"script\": \"%s\", \"interpreter\": \"none\"}", ",");
                yield pm2() + " start " + app.write("ecosystem.json", "{\"apps\": [" + apps + "]}");
            }
            case FOREMAN -> {
                app.write("Procfile", each(programs, "%s: %s", "\n"));
                yield app.startScript("supervisor", Programs.require("foreman") + " start --timeout 2");
            }
            case UNKNOWN -> app.startScript("supervisor", app.python("keeper.py") + " " + app.file(MAIN));
        };
    }

    private static String each(Map<String, String> programs, String format, String separator) {
        return programs.entrySet().stream()
                .map(program -> format.formatted(program.getKey(), program.getValue()))
                .collect(joining(separator));
    }
}
