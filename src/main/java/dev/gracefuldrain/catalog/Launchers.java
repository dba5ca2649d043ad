package dev.gracefuldrain.catalog;

import static dev.gracefuldrain.catalog.KnownProgram.named;
import static dev.gracefuldrain.catalog.Role.HELPER;
import static dev.gracefuldrain.catalog.Role.HOST;
import static dev.gracefuldrain.catalog.Role.LAUNCHER;
import static dev.gracefuldrain.catalog.Role.PAUSE;
import static dev.gracefuldrain.catalog.Role.RUNTIME;
import static dev.gracefuldrain.catalog.Role.SCHEDULER;
import static dev.gracefuldrain.catalog.Role.SUPERVISOR;
import static dev.gracefuldrain.catalog.Trait.CLIENT;
import static dev.gracefuldrain.catalog.Trait.ENDS_BY_ITSELF;
import static dev.gracefuldrain.catalog.Trait.HONEST_SIGNALS;
import static dev.gracefuldrain.catalog.Trait.RELAYS_OUTPUT;
import static dev.gracefuldrain.catalog.Trait.SHELL;
import static dev.gracefuldrain.catalog.Trait.SIGNAL;
import static dev.gracefuldrain.catalog.Trait.STARTS_NOTHING;

import java.util.List;

/** The programs that stand above a worker. systemd is not among them, since it is found through control groups. */
final class Launchers {
    /** A shell's command line quotes other programs, so it is recognised before them. */
    static final List<KnownProgram> SHELLS = List.of(named("shell", LAUNCHER, "sh bash dash ash ksh zsh")
            .with(SHELL)
            .with(HONEST_SIGNALS, "TERM INT QUIT HUP USR1 USR2"));

    static final List<KnownProgram> OTHERS = List.of(
            named("wrapper", LAUNCHER, "su sudo runuser flock timeout time setsid unshare nsenter make"),
            named("init-wrapper", LAUNCHER, "tini dumb-init docker-init catatonit"),
            named("npm", LAUNCHER, "npm npx yarn pnpm"),
            script("npm-script", LAUNCHER, "node", "(npm|npx|yarn|pnpm)(-cli)?(\\.c?js)?|cross-env|dotenv"),
            script("supervisord", SUPERVISOR, "python", "supervisord")
                    .with(RELAYS_OUTPUT)
                    .with(CLIENT, "supervisorctl"),
            script("supervisorctl", HELPER, "python", "supervisorctl").with(ENDS_BY_ITSELF),
            named("runit", SUPERVISOR, "runsv runsvdir supervise svscan").with(CLIENT, "sv"),
            named("sv", HELPER, "sv").with(ENDS_BY_ITSELF),
            KnownProgram.of("pm2", SUPERVISOR, "PM node", "^PM2 v.*God Daemon|/pm2(-runtime|-docker| .*--no-daemon)")
                    .with(SIGNAL, "INT")
                    .with(RELAYS_OUTPUT),
            script("pm2-client", HELPER, "node", "pm2").with(ENDS_BY_ITSELF),
            KnownProgram.of("foreman", SUPERVISOR, "foreman ruby", "^foreman: |^[^ ]+ [^ ]*/foreman start")
                    .with(RELAYS_OUTPUT),
            script("honcho", SUPERVISOR, "python", "honcho").with(RELAYS_OUTPUT),
            named("goreman", SUPERVISOR, "goreman forego").with(RELAYS_OUTPUT),
            KnownProgram.of("user-systemd", SUPERVISOR, "systemd", " --user").with(CLIENT, "systemctl"),
            named("systemctl", HELPER, "systemctl systemd-run").with(ENDS_BY_ITSELF),
            named("host", HOST, "systemd init sshd sshd-session tmux SCREEN screen login ssm-session-worker"),
            // A team may have a program of its own that is named cron.
            KnownProgram.of(
                    "scheduler",
                    SCHEDULER,
                    "cron crond CRON CROND anacron atd supercronic",
                    "^(/usr)?(/s?bin/)?[^/ ]*( |$)|supercronic"),
            // What monit has started is a daemon, and what the others have started is a job.
            named("monit", SCHEDULER, "monit"),
            named("container-host", HOST, "containerd-shim containerd-shim-runc-v conmon"),
            named("dockerd", HELPER, "dockerd"),
            named("docker-client", HELPER, "docker docker-compose").with(ENDS_BY_ITSELF),
            named("sleep", PAUSE, "sleep").with(STARTS_NOTHING));

    private static final String PYTHON_SIGNALS = "TERM QUIT HUP USR1 USR2";

    /** Ruby, Node, PHP, Go and Java catch TERM even when the program has no handler, so they are not here. */
    static final List<KnownProgram> RUNTIMES = List.of(
            // A pool's members are usually forks, but Python can start them afresh.
            KnownProgram.of("pool-member", RUNTIME, "python", " -c from multiprocessing")
                    .with(HONEST_SIGNALS, PYTHON_SIGNALS),
            named("python", RUNTIME, "python").with(HONEST_SIGNALS, PYTHON_SIGNALS),
            named("perl", RUNTIME, "perl").with(HONEST_SIGNALS, "TERM INT QUIT HUP USR1 USR2"));

    private Launchers() {}

    /** Returns an entry for a program that is the first argument of its interpreter. */
    private static KnownProgram script(String name, Role role, String interpreter, String file) {
        return KnownProgram.of(name, role, interpreter, "^[^ ]+( -[^ ]+)* ([^ ]*/)?(" + file + ")( |$)");
    }
}
