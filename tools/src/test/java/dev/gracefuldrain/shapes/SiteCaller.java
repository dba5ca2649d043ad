package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.util.List;

/** Keeps asking for the site's page, and excuses only the failures during a stop that is not the script's. */
final class SiteCaller {
    private final Application app;
    private int judgedFrom;

    SiteCaller(Application app) {
        this.app = app;
        TextFiles.unpack(SiteCaller.class, "site-caller.py", app.folder);
        app.start(app.python("site-caller.py"));
        awaitTheSite();
    }

    void excuse(Runnable stopAndStart) {
        assertAlwaysAnswered();
        stopAndStart.run();
        awaitTheSite();
    }

    void assertAlwaysAnswered() {
        int soFar = answers().size();
        Await.until("another answer", () -> answers().size() > soFar);
        assertThat(answers().stream().skip(judgedFrom)).as("the site's answers").containsOnly("200");
    }

    /** The next answer may be to a request that was sent before now. */
    private void awaitTheSite() {
        int stale = answers().size() + 1;
        Await.until(() -> "the site to answer", Host.PATIENCE, () -> {
            List<String> answers = answers();
            judgedFrom = answers.size() - 1;
            return judgedFrom >= stale && answers.get(judgedFrom).equals("200");
        });
    }

    private List<String> answers() {
        return TextFiles.read(app.folder.resolve("records/answers")).lines().toList();
    }
}
