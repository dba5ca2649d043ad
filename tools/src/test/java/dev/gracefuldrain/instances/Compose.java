package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.OperatedInstances.engine;

import dev.gracefuldrain.testing.Programs;

/** Docker Compose in a unit, whose containers run the machine's own programs. */
final class Compose {
    private final Machine machine;
    private final StringBuilder file = new StringBuilder("services:\n");

    Compose(Machine machine) {
        this.machine = machine;
    }

    Compose service(String name, String line) {
        return service(name, line, 1);
    }

    Compose service(String name, String line, int graceSeconds, String... dependencies) {
        file.append("""
                  %1$s:
                    image: machine
                    network_mode: host
                    restart: always
                    stop_grace_period: %4$ds
                    working_dir: %2$s
                    volumes: ["/usr:/usr:ro", "/etc/alternatives:/etc/alternatives:ro", "%2$s:%2$s"]
                    command: %3$s
                    depends_on: [%5$s]
                """.formatted(name, machine.app.file(""), line, graceSeconds, String.join(", ", dependencies)));
        return this;
    }

    /** The unit has ended its work once the containers run, as on Beanstalk's Docker platform. */
    Machine detachedIn(String unit) {
        return start(unit, "Type=oneshot\nRemainAfterExit=yes", "up -d");
    }

    Machine attachedIn(String unit) {
        return start(unit, "Restart=always", "up");
    }

    private Machine start(String unit, String settings, String up) {
        String compose =
                Programs.require("docker-compose") + " -p shop -f " + machine.app.write("shop.yaml", file.toString());
        engine(machine).app.startUnit(unit, """
                Environment=DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client
                %2$s
                ExecStart=%1$s %3$s
                ExecStop=%1$s down
                [Unit]
                After=docker.service""".formatted(compose, settings, up));
        return machine;
    }
}
