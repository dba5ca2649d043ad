package dev.gracefuldrain.rehearsal.workload;

import com.google.common.base.Joiner;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DockerStep;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.ProcessStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.spec.SystemdStep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;

/** The program that a {@code process}, {@code systemd}, {@code docker} or {@code command} step finds. See worker.sh. */
final class Worker implements Intake {
    private final Path folder;
    private final Service service;

    private Worker(Path folder, Service service) {
        this.folder = folder;
        this.service = service;
    }

    /** Starts what the step looks for. Given a server, it runs that and takes no jobs from a queue. */
    static Worker start(WorkloadHome home, DrainStep step, Supervision supervision, Optional<Command> server) {
        Path folder = home.newFolder();
        Command command = prepare(home, folder);
        if (server.isPresent()) {
            Path script =
                    TextFiles.write(folder.resolve("server.sh"), server.get().asExecLine());
            command = command.with("SERVER", script.toString());
        }
        String unit = "stand-in-" + folder.getName(folder.getNameCount() - 2) + "-" + folder.getFileName();
        if (step instanceof SystemdStep systemd) {
            command = command.with("SAFE_SIGNAL", systemd.signal().name());
            return new Worker(
                    folder,
                    Service.start(home, folder, command, Supervision.SYSTEMD, unitMatching(systemd.unit()), "ready"));
        }
        if (step instanceof ProcessStep process) {
            command = command.with(answeringTo(process, home.instance()));
        }
        return new Worker(folder, Service.start(home, folder, command, supervision, unit, "ready"));
    }

    /** Starts it as the first process of a container that the step names, and that Docker would restart. */
    static Worker startContainer(WorkloadHome home, DockerStep step, Docker docker) {
        Path folder = home.newFolder();
        Command command = prepare(home, folder)
                .with("SAFE_SIGNAL", step.signal().orElse(Signal.TERM).name());
        List<String> options = new ArrayList<>(List.of("--restart=always", "--stop-timeout=3", "--network=none"));
        step.name().ifPresent(name -> options.add("--name=" + name));
        step.service().ifPresent(service -> options.add("--label=com.docker.compose.service=" + service));
        step.label().ifPresent(label -> options.add("--label=" + label));
        return new Worker(folder, Service.startContainer(home, folder, command, docker, options));
    }

    /** Makes the worker's folders, and returns the command that runs it. */
    private static Command prepare(WorkloadHome home, Path folder) {
        TextFiles.createFolder(folder.resolve("queue"));
        TextFiles.createFolder(folder.resolve("running"));
        home.instance()
                .run(Command.of("ln", "-s", "queue", folder.resolve("intake").toString()))
                .orThrow();

        return Command.shell(
                        "exec -a \"$TITLE\" bash <\"$1\"",
                        TextFiles.unpack(Worker.class, "worker.sh", folder).toString())
                .with(Map.of(
                        "TITLE", "stand-in",
                        "FOLDER", folder.toString(),
                        "JOBS", home.jobsFolder().toString(),
                        "SIGNALS", Joiner.on(' ').join(EnumSet.complementOf(EnumSet.of(Signal.NONE))),
                        "SAFE_SIGNAL", Signal.TERM.name()));
    }

    /** Makes up the name of a unit that a template or a pattern stands for. A plain name is returned as it is. */
    private static String unitMatching(String unit) {
        String name = Pattern.compile("\\[.*?]")
                .matcher(unit.replace("[!", "[^"))
                .replaceAll(brackets -> RegexExample.of(brackets.group()));
        return name.replaceAll("[*?]", "x").replaceFirst("@(\\.service)?$", "@x");
    }

    private static Map<String, String> answeringTo(ProcessStep step, LocalInstance instance) {
        if (step.pidFile().isPresent()) {
            instance.claim(step.pidFile().get());
            return Map.of(
                    "SAFE_SIGNAL",
                    step.signal().name(),
                    "PID_FILE",
                    step.pidFile().get());
        }
        String regex = step.match().orElseThrow();
        String title = RegexExample.of(regex);
        if (instance.run(Command.shell("[[ $1 =~ $2 ]]", title, regex)).exitCode() != 0) {
            throw new InvalidValueException(
                    "match",
                    regex,
                    "matches no command line that the rehearsal could make up: check it with grep -E, or use pidFile");
        }
        return Map.of("SAFE_SIGNAL", step.signal().name(), "TITLE", title);
    }

    /** A command step of the same shape, whose lines drive the worker that is linked to {@code handle}, as root. */
    static CommandStep standInFor(CommandStep step, String handle) {
        return new CommandStep(
                step.quiet().map(line -> "rm -f " + handle + "/intake"),
                step.idle().map(line -> "jobs=$(ls " + handle + "/running) && test -z \"$jobs\""),
                Optional.empty(),
                step.optional(),
                step.resume().map(line -> "ln -sfn queue " + handle + "/intake"));
    }

    void linkTo(String handle, LocalInstance instance) {
        instance.claim(handle);
        instance.run(Command.of("ln", "-sfn", folder.toString(), handle)).orThrow();
    }

    Service service() {
        return service;
    }

    @Override
    public Delivery offer(String id, Work work) {
        Path draft = TextFiles.write(folder.resolve(id), work.length().toMillis() + "\n");
        Uncheck.run(() -> Files.move(draft, folder.resolve("queue").resolve(id)));
        return journalled -> journalled;
    }

    @Override
    public boolean isClosed() {
        return !service.signals().isEmpty() || !Files.exists(folder.resolve("intake"));
    }
}
