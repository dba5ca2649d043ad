package dev.gracefuldrain.shapes;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The application's queue, and what its jobs and processes write about themselves. See records.py. */
public final class Records {
    /** A signal that a process noted. Its role is worker, fork or the name of a bystander. */
    record Received(String role, long pid, String signal) {}

    private static final String STARTED = ".started";

    private final Path queue;
    private final Path folder;
    private final Set<String> offered = ConcurrentHashMap.newKeySet();

    Records(Path application) {
        queue = application.resolve("queue");
        folder = application.resolve("records");
    }

    /** A job is queued only once, since a second run would change the record of the first. */
    public void offer(String job) {
        if (offered.add(job)) {
            TextFiles.write(queue.resolve(job), "");
        }
    }

    /** Queues enough jobs of a second each to keep any worker busy that still takes them. */
    public void offerBacklog() {
        IntStream.range(100, 300).forEach(number -> offer("short-" + number));
    }

    /** Queues a job that runs until it is told to finish, and returns the pid that has started it. */
    public long start(String job) {
        offer(job);
        return awaitStart(job);
    }

    long awaitStart(String job) {
        return awaitPids(job + STARTED, 1).get(0);
    }

    public void finish(String job) {
        TextFiles.write(folder.resolve(job + ".finish"), "");
    }

    /** Waits until this many processes are in a list, such as workers, forks or bystanders. */
    public List<Long> awaitPids(String list, int count) {
        Await.until(count + " in " + list, () -> pids(list).size() >= count);
        return pids(list);
    }

    List<Long> pids(String list) {
        return lines(list).map(Long::valueOf).toList();
    }

    List<Received> signals() {
        return lines("signals")
                .map(line -> line.split(" ", -1))
                .map(words -> new Received(words[0], Long.parseLong(words[1]), words[2]))
                .toList();
    }

    public List<String> signalsTo(String role) {
        return signals().stream()
                .filter(received -> received.role().equals(role))
                .map(Received::signal)
                .toList();
    }

    public List<String> started() {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(STARTED))
                    .map(name -> name.substring(0, name.length() - STARTED.length()))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The jobs that have started by now, and had not finished at that moment. */
    public List<String> unfinishedAt(Instant moment) {
        return started().stream()
                .filter(job ->
                        finishedAt(job).filter(end -> !end.isAfter(moment)).isEmpty())
                .toList();
    }

    public Optional<Instant> finishedAt(String job) {
        Path file = folder.resolve(job + ".finished");
        try {
            return Files.exists(file)
                    ? Optional.of(Files.getLastModifiedTime(file).toInstant())
                    : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Stream<String> lines(String name) {
        String text = TextFiles.read(folder.resolve(name));
        return text.substring(0, text.lastIndexOf('\n') + 1).lines();
    }
}
