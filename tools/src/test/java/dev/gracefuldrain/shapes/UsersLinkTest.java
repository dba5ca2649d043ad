package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.testing.Programs;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Root writes through no path that a user can change. */
@Execution(CONCURRENT)
class UsersLinkTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLinkInThePlaceOfRunitsControlPipeIsNotFollowed(boolean isThereBeforeTheQuiet) {
        try (Host host = Host.start()) {
            Application app = host.app;
            app.requireOtherUsers();
            String asUser = "setpriv --reuid=nobody --regid=nogroup --clear-groups ";
            String link = asUser + "ln -sf " + app.file("roots-own") + " service/main/supervise/control";
            app.write("service/main/run", "#!/bin/sh\nexec " + app.worker("plain"));
            app.run("chown -R nobody service && echo untouched >roots-own && chmod 600 roots-own");
            app.start(asUser + Programs.require("runsv") + " " + app.file("service/main"));
            host.records.awaitPids("workers", 1);
            Pauses orders = new Pauses(host, "{type: process, match: job-worker}");

            String log;
            if (isThereBeforeTheQuiet) {
                app.run(link);
                log = orders.quiet().command().await().stdout();
            } else {
                log = orders.quiet().endsWith(0, "quiet");
                app.run(link);
            }
            log += orders.resume().command().await().stdout();

            assertThat(app.run("cat roots-own")).as(log).isEqualTo("untouched\n");
            assertThat(log).containsPattern("(?s)outcome: .*outcome: ");
        }
    }
}
