package dev.gracefuldrain.catalog;

import com.google.common.base.CaseFormat;

/** One fact about a program that the script acts on. Every regex is a POSIX extended one. */
public enum Trait {
    /**
     * A workload's safe signal, or the one that a supervisor stops its programs with. With {@code none}, a server is
     * idle when it has no request open, and a worker when it has no child.
     */
    SIGNAL,
    /** The program stays up after its signal, and is idle once its title matches this regex. */
    IDLE_TITLE,
    /** The program cannot take its signal until its title matches this regex. */
    READY_TITLE,
    /** This signal makes a program that stays up give its jobs back at the deadline. */
    LAST_CALL_SIGNAL,
    /** By default the program ends its work this many seconds after TERM, and exits as if it had finished. */
    STOP_SECONDS,
    /** The program runs at least this many threads, so a fork with fewer only has its title. */
    THREADS,
    /** Only the server's own listening sockets count, since it keeps idle connections to those of its children. */
    OWN_LISTENERS,
    /** The launcher is a shell, whose script can be read. */
    SHELL,
    /** The supervisor reads its programs' output, so they would block while it is suspended. */
    RELAYS_OUTPUT,
    /** The program starts no other, so its children are work that a shell began before it ran this program. */
    STARTS_NOTHING,
    /** The worker's jobs run in containers, which look like any other. */
    STARTS_CONTAINERS,
    /** The helper is a command that ends by itself, so a job that runs it is at work, unless it follows a log. */
    ENDS_BY_ITSELF,
    /** This entry of the catalog is the supervisor's command line client, which a user's line may run. */
    CLIENT,
    /** The runtime catches these signals only when the program has a handler for them. */
    HONEST_SIGNALS;

    /** Returns the word that the script uses. */
    public String word() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_UNDERSCORE, name());
    }
}
