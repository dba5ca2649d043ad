package dev.gracefuldrain.shapes;

import dev.gracefuldrain.testing.Programs;

/** What stands between a supervisor and a worker. */
enum Launcher {
    NONE,
    SH,
    BASH_TRAP,
    /** A dash script, which has work of its own to do after the worker. */
    DASH,
    SU,
    SUDO,
    RUNUSER,
    FLOCK,
    TIMEOUT,
    NPM,
    LOOP,
    UNKNOWN;

    /** Writes the files that it needs, and returns the command line that runs the worker under it. */
    String around(Application app, String worker) {
        return switch (this) {
            case NONE -> worker;
            case SH -> "sh -c '" + worker + "; true'";
            case BASH_TRAP -> "bash " + app.write("run.sh", "trap 'rm -f scratch' EXIT\n" + worker);
            case DASH -> Programs.require("dash") + " " + app.write("run.sh", worker + "\n" + app.python("upload.py"));
            case SU -> asAnotherUser(app, "su") + " -s /bin/sh -c '" + worker + "' nobody";
            case SUDO -> asAnotherUser(app, "sudo") + " -u nobody " + worker;
            case RUNUSER -> asAnotherUser(app, "runuser") + " -u nobody -- " + worker;
            case FLOCK -> "flock " + app.file("lock") + " " + worker;
            case TIMEOUT -> "timeout 1h " + worker;
            case NPM -> {
                app.write("package.json", "{\"scripts\": {\"start\": \"" + worker + "\"}}");
                yield Programs.require("npm") + " start";
            }
            case LOOP -> "bash " + app.write("run.sh", "while true; do\n  " + worker + "\n  sleep 0.5\ndone");
            case UNKNOWN -> app.python("with-secrets.py") + " " + worker;
        };
    }

    private static String asAnotherUser(Application app, String program) {
        app.requireOtherUsers();
        return Programs.require(program).toString();
    }
}
