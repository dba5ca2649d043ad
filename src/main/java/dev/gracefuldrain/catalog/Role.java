package dev.gracefuldrain.catalog;

/** What a program is to a drain. */
public enum Role {
    /** It passes requests on to servers, and is told before them. */
    FRONT_END,
    /** It answers requests. The {@code auto} step tells it once it has none open. */
    SERVER,
    /** It takes jobs from a queue. A drain that leaves one working ends as {@code uncovered}. */
    WORKER,
    /** It runs one job and exits, so it is only waited for. */
    JOB,
    /** It starts one job program after another, so it is suspended while the running one is waited for. */
    RUNNER,
    /** It starts a program, and is never signalled in that program's place. */
    LAUNCHER,
    /** It restarts or kills its programs, and is kept from both until the instance has gone. */
    SUPERVISOR,
    /** It starts programs at set times, or when they have gone. The {@code auto} step keeps it from starting more. */
    SCHEDULER,
    /** It starts many unrelated programs, so the script does not look above it for launchers. */
    HOST,
    /** It serves the work, and is neither signalled nor waited for unless a step names it. */
    HELPER,
    /** It only lets time pass for the shell above it. */
    PAUSE,
    /** It is an interpreter, which says nothing about the program that it runs. */
    RUNTIME
}
