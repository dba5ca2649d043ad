package dev.gracefuldrain.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.workloads.App;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Each web server's own graceful limit is cut to 1 s, and each request outlasts it. */
@Execution(CONCURRENT)
class WebRecipesTest {
    private static final Duration PAST_THE_LIMIT = Duration.ofSeconds(2);

    @Test
    void aRequestThatOutlastsGunicornsGracefulLimitFinishesWithNginxThenSystemd() {
        try (Scene scene = Scene.withSystemd()) {
            App app = gunicorn(scene);

            assertRequestFinishes(scene, app, 80, DrainSpec.of(DrainStep.nginx(), DrainStep.systemd("web")));
            scene.assertEndsWithNoRestart("web");
        }
    }

    @Test
    void theSameRequestDiesWhenGunicornIsStoppedFirst() {
        try (Scene scene = Scene.withSystemd()) {
            App app = gunicorn(scene);
            RunningCommand caller = app.request(80, "slow");

            scene.drain(DrainSpec.of(DrainStep.systemd("web"), DrainStep.nginx()));

            assertThat(caller.await().stdout()).endsWith(" 502");
            assertThat(app.hasFinished("slow")).isFalse();
        }
    }

    @Test
    void gunicornFinishesARequestAndOneWhoseCallerLeft() {
        try (Scene scene = Scene.withSystemd()) {
            assertBothFinish(scene, gunicorn(scene), Recipes.under("gunicorn"));
        }
    }

    @Test
    void pumaFinishesARequestAndOneWhoseCallerLeft() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            Daemon puma = puma(app, "127.0.0.1:9292");

            assertBothFinish(scene, app, Recipes.under("puma"));
            assertThat(scene.machine.isRunning(puma.pid())).isFalse();
        }
    }

    @Test
    void beanstalkWorkerFollowsNginxToPumasUnixSocket() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            puma(app, "my_app");

            assertBothFinish(
                    scene, app, DrainSpec.of(DrainStep.beanstalkWorker().asOptional()));
        }
    }

    @Test
    void apacheFinishesItsRequest() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            app.run("mkdir /run/apache2 && chmod +x job.cgi");
            // Apache will not serve as root, and an unprivileged instance has no other user to change to.
            app.start("unshare --map-user=33 --map-group=33 " + Programs.require("apache2")
                    + " -f \"$PWD/apache2.conf\" -DFOREGROUND");
            app.awaitPort(8080);

            assertRequestFinishes(scene, app, 8080, Recipes.under("Apache"));
        }
    }

    @Test
    void phpFpmFinishesItsRequestWithItsDefaultSettings() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            Daemon master = phpFpm(app, "");

            assertRequestFinishes(scene, app, 80, Recipes.under("php-fpm"));
            assertThat(scene.machine.isRunning(master.pid())).isFalse();
        }
    }

    @Test
    void phpFpmFinishesARequestWhoseCallerLeftOnceProcessControlTimeoutIsSet() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            phpFpm(app, "process_control_timeout = 10m");

            assertBothFinish(scene, app, Recipes.under("php-fpm"));
        }
    }

    private static App gunicorn(Scene scene) {
        App app = new App(scene.machine);
        app.startUnit("web", Programs.require("gunicorn") + " --workers 2 --graceful-timeout 1 --timeout 0 jobs:web");
        app.startNginx("proxy_pass http://127.0.0.1:8000;");
        app.awaitPort(8000);
        return app;
    }

    private static Daemon puma(App app, String upstream) {
        app.run("mkdir /run/puma");
        Daemon puma = app.start(Programs.require("puma") + " --config puma.rb");
        app.startNginx("proxy_pass http://" + upstream + ";");
        Await.until(
                () -> "puma to boot:\n" + puma.output(),
                Await.PATIENCE,
                () -> puma.output().contains("booted"));
        return puma;
    }

    private static Daemon phpFpm(App app, String globalSetting) {
        app.run("mkdir /run/php && sed -i '1a " + globalSetting + " ;' php-fpm.conf");
        Daemon master = app.start(Programs.require("/usr/sbin/php-fpm*")
                + " -n --nodaemonize --allow-to-run-as-root --fpm-config php-fpm.conf");
        app.startNginx("fastcgi_pass 127.0.0.1:9000; fastcgi_param REQUEST_METHOD GET; fastcgi_param REQUEST_URI $uri;"
                + " fastcgi_param SCRIPT_FILENAME " + app.file("job.php") + ";");
        app.awaitPort(9000);
        return master;
    }

    private static void assertRequestFinishes(Scene scene, App app, int port, DrainSpec spec) {
        RunningCommand caller = app.request(port, "slow");

        Drain drain = scene.drain(spec);

        Await.until("new requests to be refused", () -> !scene.machine.isListening(port));
        assertHeldPastTheLimit(scene, drain);
        app.finish("slow");
        assertThat(caller.await().stdout()).isEqualTo("done 200");
        scene.assertReleasedBy(drain);
    }

    private static void assertBothFinish(Scene scene, App app, DrainSpec spec) {
        RunningCommand caller = app.request(80, "slow");
        app.request(80, "left").killGroup();
        long nginx = Long.parseLong(app.run("cat /run/nginx.pid").strip());

        Drain drain = scene.drain(spec);

        Await.until("new requests to be refused", () -> !scene.machine.isListening(80));
        app.finish("slow");
        assertThat(caller.await().stdout()).isEqualTo("done 200");
        Await.until("nginx to exit", () -> !scene.machine.isRunning(nginx));
        assertHeldPastTheLimit(scene, drain);
        app.finish("left");
        scene.assertReleasedBy(drain);
        assertThat(app.hasFinished("left")).isTrue();
    }

    private static void assertHeldPastTheLimit(Scene scene, Drain drain) {
        Uninterruptibles.sleepUninterruptibly(PAST_THE_LIMIT);
        scene.assertHeldBy(drain);
    }
}
