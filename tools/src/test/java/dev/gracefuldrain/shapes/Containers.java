package dev.gracefuldrain.shapes;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.testing.Instances;
import java.util.List;

/** The application's programs as containers that Docker always restarts, and that a deploy replaces. */
record Containers(Application app, Docker docker) {
    static Containers start(Host host) {
        TextFiles.unpack(Containers.class, "slow-server.py", host.app.folder);
        return new Containers(host.app, Instances.orSkip(() -> Docker.start(host.app.machine)));
    }

    void startWorker() {
        start("jobs", "none", app.worker("plain"));
    }

    String startServer(String network, int secondsBeforeItListens) {
        return start("shop", network, app.python("slow-server.py " + secondsBeforeItListens));
    }

    String run(String line) {
        return docker.run(Command.shell(line));
    }

    private String start(String name, String network, String line) {
        return docker.startContainer(
                app.folder,
                List.of("--name=" + name, "--network=" + network, "--restart=always", "--stop-timeout=2"),
                List.of(line.split(" ", -1)));
    }
}
