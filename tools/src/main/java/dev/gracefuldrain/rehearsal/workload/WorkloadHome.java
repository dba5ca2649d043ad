package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The place in an instance where a set of workloads keeps its files and starts its programs. */
final class WorkloadHome {
    private static final AtomicInteger HOMES = new AtomicInteger();

    private final LocalInstance instance;
    private final Path folder;
    private final AtomicInteger jobs = new AtomicInteger();
    private final List<Runnable> readiness = new ArrayList<>();
    private int folders;

    WorkloadHome(LocalInstance instance) {
        this.instance = instance;
        this.folder = instance.folder().resolve("w" + HOMES.incrementAndGet());
        TextFiles.createFolder(jobsFolder());
    }

    LocalInstance instance() {
        return instance;
    }

    Path folder() {
        return folder;
    }

    Path jobsFolder() {
        return folder.resolve("jobs");
    }

    JobLog newJournal() {
        return new JobLog(jobsFolder(), "job-" + jobs.incrementAndGet());
    }

    /** A folder for one program. It is numbered, not named, so that no step's regex matches its path. */
    Path newFolder() {
        return TextFiles.createFolder(folder.resolve(Integer.toString(++folders)));
    }

    /** Programs start side by side, and are waited for together. */
    void beforeUse(Runnable wait) {
        readiness.add(wait);
    }

    void awaitReady() {
        readiness.forEach(Runnable::run);
    }
}
