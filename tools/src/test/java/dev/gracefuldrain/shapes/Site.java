package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.util.List;

/** nginx, before a Procfile's web process that no catalog knows, and a caller who keeps asking for its page. */
record Site(Application app) {
    static Site start(Host host) {
        Application app = host.app;
        app.startProcfileUnit("web", "/usr/bin/python3 -m http.server --bind 127.0.0.1 8000");
        app.startNginx("location / { proxy_pass http://127.0.0.1:8000; }");
        return new Site(app);
    }

    void startAsking() {
        app.awaitPort(8000);
        app.start(
                "bash -c 'while sleep 0.2; do curl -s -o /dev/null -w \"%{http_code}\\n\" http://127.0.0.1/; done >answers'");
        Await.until("a first answer", () -> !answers().isEmpty());
    }

    void assertAlwaysAnswered() {
        int soFar = answers().size();
        Await.until("another answer", () -> answers().size() > soFar);
        assertThat(answers()).containsOnly("200");
    }

    private List<String> answers() {
        return TextFiles.read(app.folder.resolve("answers")).lines().toList();
    }
}
