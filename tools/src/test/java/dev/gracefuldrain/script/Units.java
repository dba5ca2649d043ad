package dev.gracefuldrain.script;

import dev.gracefuldrain.rehearsal.instance.Command;

/** Units written for one test, on an instance with a real systemd. */
final class Units {
    private Units() {}

    /** A service that gives its processes the listener's environment, and its source as /run/listener. */
    static void startService(Scene scene, String name, Listener listener, String settings) {
        write(scene, "/run/listener", listener.environment().get("SOURCE"));
        start(scene, name + ".service", "[Service]\nEnvironment=RECORD=" + listener.record() + "\n" + settings);
        listener.awaitStarts(1);
    }

    static void start(Scene scene, String unit, String text) {
        write(scene, "/run/systemd/system/" + unit, "[Unit]\nDefaultDependencies=no\n" + text + "\n");
        scene.machine
                .run(Command.shell("systemctl daemon-reload && systemctl start -- \"$1\"", unit))
                .orThrow();
    }

    static String state(Scene scene, String unit) {
        return scene.machine
                .run(Command.of("systemctl", "is-active", unit))
                .stdout()
                .strip();
    }

    static void write(Scene scene, String path, String text) {
        scene.machine
                .run(Command.shell("mkdir -p \"${1%/*}\" && printf %s \"$2\" >\"$1\"", path, text))
                .orThrow();
    }
}
