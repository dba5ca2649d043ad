package dev.gracefuldrain.script;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A process under any name that notes the signals it gets: a bystander, or a worker in an odd place. */
record Listener(LocalInstance machine, Path record) {
    static Listener prepare(LocalInstance machine, String name) {
        return new Listener(machine, machine.folder().resolve(name));
    }

    /** Runs it with this first argument. The others are "-c", the source, and the given ones. */
    Command command(String title, String... arguments) {
        return Command.shell("exec -a \"$1\" bash -c 'eval \"$SOURCE\"' \"${@:2}\"", title)
                .withArguments(List.of(arguments))
                .with(environment());
    }

    /** With these, {@code bash -c 'eval "$SOURCE"'} is this listener. */
    Map<String, String> environment() {
        return Map.of("SOURCE", TextFiles.resource(Listener.class, "listener.sh"), "RECORD", record.toString());
    }

    Listener start(String title, String... arguments) {
        machine.startDaemon(command(title, arguments));
        return awaitStarts(1);
    }

    Listener awaitStarts(int count) {
        Await.until(count + " starts of " + record, () -> pids().size() >= count);
        return this;
    }

    List<Long> pids() {
        return lines(".pids").stream().map(Long::valueOf).toList();
    }

    long pid() {
        return pids().get(0);
    }

    List<String> signals() {
        return lines(".signals");
    }

    void awaitSignals(int count) {
        Await.until(count + " signals to " + record, () -> signals().size() >= count);
    }

    /** Lets it exit, once it has been signalled. */
    Listener finish() {
        machine.run(Command.of("touch", record + ".finish")).orThrow();
        return this;
    }

    private List<String> lines(String suffix) {
        return TextFiles.read(Path.of(record + suffix)).lines().toList();
    }
}
