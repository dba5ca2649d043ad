package dev.gracefuldrain.rehearsal.instance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.collect.ImmutableList;
import com.sun.net.httpserver.HttpServer;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Instances as another JVM starts them: with no privileges, with no namespaces, or just before it dies. */
@Execution(CONCURRENT)
class HostMachineTest {
    @Test
    void anOrdinaryUserGetsTheSameInstance(@TempDir Path readable) throws Exception {
        Instances.start(InstanceOptions.defaults()).close();
        Command user = Command.java(User.class, "NAMESPACES", "sleep").with("CLASSPATH", copyClasses(readable));
        if (System.getProperty("user.name").equals("root")) {
            user = user.under(Command.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        Process jvm = onHost(user.with("PATH", "/usr/bin:/bin"));
        jvm.getOutputStream().close();

        assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8)).startsWith("0 claimed hello\n");
        assertThat(jvm.waitFor()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sleep", "systemd"})
    void allOfItEndsWhenTheJvmIsKilled(String init) throws IOException {
        Instances.start(InstanceOptions.defaults().withSystemd(init.equals("systemd")))
                .close();
        Process jvm = onHost(Command.java(User.class, "NAMESPACES", init));
        assertThat(jvm.inputReader(UTF_8).readLine()).isEqualTo("0 claimed hello");
        Path folder = Path.of(jvm.inputReader(UTF_8).readLine());
        List<ProcessHandle> started = jvm.descendants().toList();
        assertThat(started)
                .anyMatch(process -> process.info().commandLine().orElse("").endsWith("sleep 601"));

        jvm.destroyForcibly();

        // An orphan that the host's init has yet to reap has no command line.
        Await.until(
                "its processes to end",
                () -> started.stream()
                        .allMatch(process ->
                                !process.isAlive() || process.info().command().isEmpty()));
        Await.until("its folder to go", () -> !Files.exists(folder));
    }

    @Test
    void withNoNamespacesItRefusesAndNamesTheWayOut() {
        // The limit belongs to the new user namespace alone.
        Command limited = Command.shell("echo 0 >/proc/sys/user/max_pid_namespaces && exec \"$@\"")
                .under(Command.of("unshare", "--user", "--map-root-user"));
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults())) {
            CommandResult result =
                    machine.run(Command.java(User.class, "NAMESPACES", "sleep").under(limited));

            assertThat(result.stderr())
                    .contains("IsolationUnavailableException", "unshare failed", "WSL", "container", "--no-isolation");
        }
    }

    @Test
    void withNoIsolationItEndsItsOwnProcessesAndNoOthers() {
        try (LocalInstance throwAway = Instances.start(InstanceOptions.defaults())) {
            Daemon bystander = throwAway.startDaemon(Command.of("sleep", "602"));
            throwAway.claim("/var/pids/web.pid");

            assertThat(throwAway.run(Command.java(User.class, "NONE", "sleep")).orThrow())
                    .startsWith("0 claimed hello\n");

            assertThat(throwAway.isRunning(bystander.pid())).isTrue();
            assertThat(throwAway.run(Command.shell("cat /proc/[0-9]*/cmdline")).stdout())
                    .contains("sleep\0" + "602")
                    .doesNotContain("sleep\0" + "601");
        }
    }

    @Test
    void withNoIsolationItsProcessesEndWithTheJvmToo() {
        try (LocalInstance throwAway = Instances.start(InstanceOptions.defaults())) {
            throwAway.claim("/var/pids/web.pid");
            RunningCommand jvm = throwAway.start(
                    Command.java(User.class, "NONE", "sleep").under(Command.shell("sleep 600 | \"$@\"")));
            jvm.awaitOutput("instance-");
            BooleanSupplier survives = () -> throwAway
                    .run(Command.shell("cat /proc/[0-9]*/cmdline"))
                    .stdout()
                    .contains("sleep\0" + "601");
            assertThat(survives.getAsBoolean()).isTrue();

            jvm.killGroup();

            Await.until("its processes to end", () -> !survives.getAsBoolean());
        }
    }

    @Test
    void theHostsOtherFileSystemsAreReadOnlyInside() {
        try (LocalInstance host = Instances.start(InstanceOptions.defaults())) {
            host.write("/data/a disk/file", "");
            Command mounted = Command.shell("mount --no-mtab -t tmpfs disk '/data/a disk' && exec \"$@\"");

            assertThat(host.run(Command.java(Writer.class, "/data/a disk/file").under(mounted))
                            .orThrow())
                    .contains("Read-only file system");
        }
    }

    private static Process onHost(Command command) throws IOException {
        return new ProcessBuilder("bash", "-c", "cd /; " + command.asExecLine())
                .redirectErrorStream(true)
                .start();
    }

    /** Root's Maven repository is closed to other users. */
    private static String copyClasses(Path folder) throws IOException, InterruptedException, URISyntaxException {
        List<String> copies = new ArrayList<>();
        for (Class<?> member : List.of(User.class, LocalInstance.class, ImmutableList.class, Uncheck.class)) {
            Path source = Path.of(
                    member.getProtectionDomain().getCodeSource().getLocation().toURI());
            String copy =
                    folder.resolve(copies.size() + "-" + source.getFileName()).toString();
            Command command = Command.shell("cp -r \"$1\" \"$2\"; chmod -R a+rX \"${2%/*}\"", source.toString(), copy);
            assertThat(onHost(command).waitFor()).isZero();
            copies.add(copy);
        }
        return String.join(":", copies);
    }

    /** Prints what an instance says to writing a file. */
    static final class Writer {
        private Writer() {}

        public static void main(String[] arguments) {
            try (LocalInstance instance = LocalInstance.start(InstanceOptions.defaults())) {
                System.out.println(instance.run(Command.of("touch", arguments[0])));
            }
        }
    }

    /** Uses an instance, prints what it saw and the instance's folder, and closes it when stdin closes. */
    static final class User {
        private User() {}

        public static void main(String[] arguments) throws IOException {
            HttpServer aws = LocalInstanceTest.Hello.serve(0);
            int port = aws.getAddress().getPort();
            try (LocalInstance instance = LocalInstance.start(InstanceOptions.defaults()
                    .withIsolation(Isolation.valueOf(arguments[0]))
                    .withSystemd(arguments[1].equals("systemd"))
                    .reaching(port))) {
                instance.startDaemon(Command.of("sleep", "601"));
                instance.write("/var/pids/web.pid", "claimed");
                System.out.print(instance.run(Command.shell("echo $UID $(</var/pids/web.pid) $(curl -sS \"$URL\")")
                                .with(Map.of("URL", "http://127.0.0.1:" + port)))
                        .orThrow());
                System.out.println(instance.folder());
                System.in.readAllBytes();
            } finally {
                aws.stop(0);
            }
        }
    }
}
