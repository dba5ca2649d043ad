package dev.gracefuldrain.rehearsal.workload;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.Program;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real Docker engine of the instance's own. Its socket and its data are in the instance's private {@code /run}. */
public final class Docker {
    public static final Program ENGINE = new Program("dockerd", "docker.io");
    public static final Program CLIENT = new Program("docker", "docker.io");

    /** An image with no files. A container gets the machine's programs through {@link #MACHINE_PROGRAMS}. */
    public static final String IMAGE = "machine";

    public static final List<String> MACHINE_PROGRAMS = List.of(
            "--volume=/usr:/usr:ro",
            "--volume=/etc/alternatives:/etc/alternatives:ro",
            "--volume=/etc/passwd:/etc/passwd:ro",
            "--volume=/etc/group:/etc/group:ro");

    /** Docker 20 would otherwise write a key to the machine's /etc. Later versions have no key, and ignore this. */
    private static final String SETTINGS = """
            {
              "data-root": "/run/docker-data",
              "deprecated-key-path": "/run/docker-key.json",
              "exec-opts": ["native.cgroupdriver=cgroupfs"],
              "ip-forward": false,
              "iptables": false,
              "storage-driver": "vfs"
            }
            """;

    private static final String UNIT = """
            [Service]
            Type=notify
            Environment="PATH=%s:/usr/sbin:/usr/bin"
            ExecStart="%s" --config-file /run/docker-settings.json
            StandardOutput=file:%s
            Delegate=yes
            KillMode=process
            """;

    /** Docker mounts its init in /sbin, which therefore must not lead to the read-only /usr. */
    private static final String IMPORT_IMAGE = """
            cd "$(mktemp -d -p /run)" && mkdir usr sbin && ln -s usr/bin usr/lib usr/lib64 . &&
              tar --create . | docker import - "$1"
            """;

    private final LocalInstance instance;

    private Docker(LocalInstance instance) {
        this.instance = instance;
    }

    /** Starts the engine as a unit, and returns once it has the image. */
    public static Docker start(LocalInstance instance) {
        // An instance with systemd always has namespaces of its own, so the machine's engine is out of its reach.
        checkArgument(instance.options().systemd(), "Docker needs an instance with systemd");
        Path engine = Path.of(ENGINE.require());
        CLIENT.require();
        Path log = instance.folder().resolve("dockerd.log");
        instance.write("/run/docker-settings.json", SETTINGS);
        instance.write("/etc/systemd/system/docker.service", UNIT.formatted(engine.getParent(), engine, log));
        int status = instance.run(Command.of("systemctl", "start", "docker")).exitCode();
        checkState(status == 0, "dockerd did not start. It printed:\n%s", TextFiles.read(log));
        Docker docker = new Docker(instance);
        docker.run(Command.shell(IMPORT_IMAGE, IMAGE));
        return docker;
    }

    /** Starts a container that shares a folder with the instance, and returns its id. */
    public String startContainer(Path shared, List<String> options, List<String> command) {
        return run(Command.of("docker", "run", "--detach", "--volume=" + shared + ":" + shared)
                        .withArguments(MACHINE_PROGRAMS)
                        .withArguments(options)
                        .withArguments(List.of(IMAGE))
                        .withArguments(command))
                .strip();
    }

    /** The pid, on the instance, of a container's first process. */
    long firstProcess(String container) {
        return Long.parseLong(run(Command.of("docker", "inspect", "--format={{.State.Pid}}", container))
                .strip());
    }

    /** Runs a command whose Docker clients know this engine alone, and returns its output. */
    public String run(Command command) {
        return instance.run(command.with(
                        Map.of("DOCKER_HOST", "unix:///run/docker.sock", "DOCKER_CONFIG", "/run/docker-client")))
                .orThrow();
    }
}
