package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Path;
import java.util.List;

/** Processes that only have the command lines of other programs, and that note any signal. */
record Bystanders(App app, List<String> titles) {
    /** The shell line that runs one. */
    static String line(String title) {
        Programs.require(SetUps.SETPROCTITLE);
        return "env TITLE='" + title + "' python3 bystander.py";
    }

    static Bystanders start(App app, List<String> titles) {
        titles.forEach(title -> app.start(line(title)));
        return awaitStart(app, titles);
    }

    static Bystanders awaitStart(App app, List<String> titles) {
        Bystanders bystanders = new Bystanders(app, titles);
        Await.until("the bystanders to start", () -> bystanders.events().size() >= titles.size());
        return bystanders;
    }

    /** A kill or a suspension leaves no note, so it also asks whether each still sleeps. */
    void assertUntouched() {
        assertThat(events())
                .containsExactlyInAnyOrderElementsOf(
                        titles.stream().map(title -> "started " + title).toList());
        assertThat(app.run("ps -e -ww -o state=,args=").lines().map(String::strip))
                .containsAll(titles.stream().map(title -> "S " + title).toList());
    }

    /** Each signal that one has had, by its name and the title. */
    List<String> signals() {
        return events().stream().filter(event -> event.startsWith("SIG")).toList();
    }

    private List<String> events() {
        return TextFiles.read(Path.of(app.file("bystanders.log"))).lines().toList();
    }
}
