package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;

/** The steps of Beanstalk's deploy in place, in their order, on an instance whose programs are units or containers. */
public record InPlaceDeploy(LocalInstance machine) {
    /** Runs {@code systemctl $1} on every unit of the application, and {@code docker $1} on every container. */
    private static final String APPLICATION = """
            shopt -s nullglob extglob
            cd /etc/systemd/system || exit
            units=(!(nginx|sqsd|docker).service)
            ((${#units[@]} == 0)) || systemctl "$1" -- "${units[@]}"
            export DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client
            [[ ! -e docker.service ]] || docker ps --all --quiet | xargs --no-run-if-empty docker "$1"
            """;

    public void stopSqsd() {
        ifPresent("stop", "sqsd");
    }

    /** Starts a hook as root, with no way to AWS. */
    public RunningCommand startHook(String name, String text) {
        Path file = TextFiles.write(machine.folder().resolve(name + ".sh"), text);
        return machine.start(Command.of("bash", file.toString()).with("AWS_EC2_METADATA_DISABLED", "true"));
    }

    public void stopApplication() {
        ifPresent("stop", "nginx");
        machine.run(Command.shell(APPLICATION, "stop")).orThrow();
    }

    public void startApplication() {
        machine.run(Command.shell(APPLICATION, "start")).orThrow();
        ifPresent("start", "nginx");
        ifPresent("start", "sqsd");
    }

    private void ifPresent(String verb, String unit) {
        machine.run(Command.shell("[[ ! -e /etc/systemd/system/$2.service ]] || systemctl \"$1\" \"$2\"", verb, unit))
                .orThrow();
    }
}
