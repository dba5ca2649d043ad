package dev.gracefuldrain.rehearsal.workload;

/** What happens when nginx, Sidekiq, sqsd or a {@code process} step's worker exits. */
public enum Supervision {
    /** It stays down. */
    BARE,
    /** Its parent, a plain loop, starts it again. */
    RESTARTING,
    /** It is a unit with {@code Restart=always}, as on Beanstalk. The instance needs systemd. */
    SYSTEMD
}
