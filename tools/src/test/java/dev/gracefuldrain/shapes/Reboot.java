package dev.gracefuldrain.shapes;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;

/** An instance cannot really reboot, so reboot.sh does to its units, its containers and its /run what a reboot would. */
final class Reboot {
    private Reboot() {}

    static void play(Host host) {
        host.app
                .machine
                .run(Command.shell(TextFiles.resource(Reboot.class, "reboot.sh")))
                .orThrow();
    }
}
