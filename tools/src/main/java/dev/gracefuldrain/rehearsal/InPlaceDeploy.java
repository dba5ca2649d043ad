package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.hooks.Bundle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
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

    /** The engine forgets each unit of the Procfile, with the drop-ins that it has in /etc, and then enables it again. */
    private static final String REGISTER_AGAIN = """
            rm -rf /etc/systemd/system/web.service.d
            for unit in $(systemctl show --value --property=ConsistsOf eb-app.target); do
              systemctl --quiet disable "$unit" && systemctl reset-failed && systemctl --quiet enable "$unit" || exit
            done
            """;

    public void stopSqsd() {
        ifPresent("stop", "sqsd");
    }

    /** Unpacks a bundle's files. */
    public void stage(Map<String, String> files) {
        try {
            Bundle.inFolder(staging()).change(files, Set.of());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the hooks of one folder in the order of their names, as root, and with no way to AWS. */
    public RunningCommand startHooks(String folder) {
        String inOrder = "cd \"$1\" && LC_ALL=C && for hook in .platform/hooks/\"$2\"/*; do \"$hook\" || exit; done";
        return machine.start(
                Command.shell(inOrder, staging().toString(), folder).with("AWS_EC2_METADATA_DISABLED", "true"));
    }

    public void stopApplication() {
        ifPresent("stop", "nginx");
        machine.run(Command.shell(APPLICATION, "stop")).orThrow();
        machine.run(Command.shell(REGISTER_AGAIN)).orThrow();
    }

    public void startApplication() {
        machine.run(Command.shell(APPLICATION, "start")).orThrow();
        ifPresent("start", "nginx");
        ifPresent("start", "sqsd");
    }

    private Path staging() {
        return machine.folder().resolve("staging");
    }

    private void ifPresent(String verb, String unit) {
        machine.run(Command.shell("[[ ! -e /etc/systemd/system/$2.service ]] || systemctl \"$1\" \"$2\"", verb, unit))
                .orThrow();
    }
}
