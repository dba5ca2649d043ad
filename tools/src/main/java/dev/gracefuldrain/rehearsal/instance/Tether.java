package dev.gracefuldrain.rehearsal.instance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;

/**
 * A process on the host that cleans up and exits when its stdin closes. The kernel closes it however the JVM dies,
 * which no shutdown hook can promise.
 */
final class Tether implements AutoCloseable {
    private final Process process;
    private final Path log;

    private Tether(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    static Tether start(Command command, Path log) {
        // In a session of its own, so that Ctrl-C does not end it before it has cleaned up.
        ProcessBuilder builder = command.under(Command.of("setsid")).processBuilder();
        return new Tether(Uncheck.get(builder.redirectError(Redirect.appendTo(log.toFile()))::start), log);
    }

    /** Waits for the line by which it says that it is ready. Empty if it failed first. */
    Optional<String> readyLine() {
        return Optional.ofNullable(Uncheck.get(process.inputReader(UTF_8)::readLine));
    }

    String errors() {
        return TextFiles.read(log).strip();
    }

    @Override
    public void close() {
        Uncheck.run(process.getOutputStream()::close);
        process.onExit().join();
    }
}
