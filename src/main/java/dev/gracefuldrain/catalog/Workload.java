package dev.gracefuldrain.catalog;

/**
 * A program that does the work, with what the manual says of it.
 *
 * @param title its name as its makers write it
 * @param cutShortBy what can still end a job early during a drain, as Markdown
 * @param wasRun whether the tests run the real program. Otherwise the entry follows its documentation
 */
public record Workload(String title, KnownProgram program, String cutShortBy, boolean wasRun) {
    static Workload run(String title, KnownProgram program, String cutShortBy) {
        return new Workload(title, program, cutShortBy, true);
    }

    static Workload notRun(String title, KnownProgram program, String cutShortBy) {
        return new Workload(title, program, cutShortBy, false);
    }
}
