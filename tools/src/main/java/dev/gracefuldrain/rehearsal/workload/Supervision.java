package dev.gracefuldrain.rehearsal.workload;

/** What happens when nginx, Sidekiq, sqsd or a {@code process} step's worker exits. */
public enum Supervision {
    /** It stays down. */
    BARE,
    /** Its parent, a plain loop, starts it again. */
    RESTARTING,
    /** It is a unit with {@code Restart=always}, as on Beanstalk. The instance needs systemd. */
    SYSTEMD,
    /** The same, and so are the application and a {@code command} step's worker, since a deploy restarts them too. */
    ALL_IN_UNITS;

    /** Returns what happens to those two. */
    Supervision ofTheRest() {
        return this == ALL_IN_UNITS ? this : BARE;
    }
}
