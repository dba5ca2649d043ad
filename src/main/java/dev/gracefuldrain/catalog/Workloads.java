package dev.gracefuldrain.catalog;

import static dev.gracefuldrain.catalog.Role.FRONT_END;
import static dev.gracefuldrain.catalog.Role.JOB;
import static dev.gracefuldrain.catalog.Role.RUNNER;
import static dev.gracefuldrain.catalog.Role.SERVER;
import static dev.gracefuldrain.catalog.Role.WORKER;
import static dev.gracefuldrain.catalog.Trait.IDLE_TITLE;
import static dev.gracefuldrain.catalog.Trait.LAST_CALL_SIGNAL;
import static dev.gracefuldrain.catalog.Trait.READY_TITLE;
import static dev.gracefuldrain.catalog.Trait.SIGNAL;
import static dev.gracefuldrain.catalog.Trait.STOP_SECONDS;
import static dev.gracefuldrain.catalog.Trait.THREADS;

import java.util.List;

/** The programs that do the work. */
final class Workloads {
    private static final String SIDEKIQ_TITLE = "^sidekiq [0-9].*\\[[0-9]+ of [0-9]+ busy]";
    private static final String SIDEKIQ_STARTING =
            "^([^ ]*/)?(j?ruby[0-9.]*( -[^ ]+)* ([^ ]*/)?)?(bundle[0-9.]* exec ([^ ]*/)?)?sidekiq( -| *$)";

    static final List<KnownProgram> ALL = List.of(
            KnownProgram.of("nginx", FRONT_END, "nginx", "^nginx: master process")
                    .with(SIGNAL, "QUIT"),
            KnownProgram.of("puma", SERVER, "puma", "^puma [0-9]").with(SIGNAL, "TERM"),
            KnownProgram.of("sidekiq", WORKER, "sidekiq ruby jruby bundle", SIDEKIQ_TITLE + "|" + SIDEKIQ_STARTING)
                    .with(SIGNAL, "TSTP")
                    .with(Trait.STEP, "sidekiq")
                    .with(READY_TITLE, SIDEKIQ_TITLE)
                    // The title is up to 10 s old, so "0 busy" counts only in one that was written after the signal.
                    .with(IDLE_TITLE, "\\[0 of [0-9]+ busy].* stopping")
                    .with(LAST_CALL_SIGNAL, "TERM")
                    .with(STOP_SECONDS, "25")
                    .with(THREADS, "3"),
            KnownProgram.of("laravel-job", JOB, "php", "artisan'? '?queue:work'? .*--once"),
            KnownProgram.of("laravel-listener", RUNNER, "php", "artisan queue:listen"));

    private Workloads() {}
}
