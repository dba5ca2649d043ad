package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The lines that a job writes about itself: event, microseconds since the epoch, pid. They outlive the instance. */
record JobLog(Path folder, String id) {
    static final String STARTED = "started";
    static final String FINISHED = "finished";
    static final String INTERRUPTED = "interrupted";

    record Entry(String event, Instant at, long pid) {}

    List<Entry> entries() {
        String text = TextFiles.read(log());
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> line.split(" ", -1))
                .map(words -> new Entry(
                        words[0],
                        Instant.EPOCH.plus(Long.parseLong(words[1]), ChronoUnit.MICROS),
                        Long.parseLong(words[2])))
                .toList();
    }

    void note(String event) throws IOException {
        long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        String line = event + " " + micros + " " + ProcessHandle.current().pid() + "\n";
        Files.writeString(log(), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** The file whose existence tells the job to finish. */
    Path finishFlag() {
        return folder.resolve(id + ".finish");
    }

    private Path log() {
        return folder.resolve(id + ".log");
    }
}
