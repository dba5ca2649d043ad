package dev.gracefuldrain.rehearsal.instance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.sun.net.httpserver.HttpServer;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class LocalInstanceTest {
    private static final InstanceOptions PLAIN = InstanceOptions.defaults();

    @Test
    void aCommandGetsItsWordsAndEnvironmentIntactAndNothingOfTheJvms() {
        String awkward = "it's \"$(exit)\" \\ 日本\n";
        try (LocalInstance instance = Instances.start(PLAIN)) {
            CommandResult result = instance.run(
                    Command.shell("printf %s \"$1\" \"${HOME-}\"; printf %s \"$TEXT\" >&2; exit 7", awkward)
                            .with("TEXT", awkward));

            assertThat(result).isEqualTo(new CommandResult(7, awkward, awkward));
        }
    }

    @Test
    void noSignalStartsBlockedOrIgnored() {
        try (LocalInstance instance = Instances.start(PLAIN)) {
            Daemon daemon = instance.startDaemon(Command.of("cat", "/proc/self/status"));
            Await.until("its output", () -> daemon.output().contains("SigCgt"));

            // Signals 32 and 33 are the C library's own.
            assertThat(List.of(
                            daemon.output(),
                            instance.run(Command.of("cat", "/proc/self/status")).orThrow()))
                    .allSatisfy(
                            status -> assertThat(status).containsPattern("SigBlk:\\s0+\nSigIgn:\\s0+[01][08]0{7}\n"));
        }
    }

    @Test
    void itSeesNoProcessOfTheHostsAndNoNetworkButLoopback() {
        try (LocalInstance instance = Instances.start(PLAIN)) {
            assertThat(instance.run(Command.shell("cat /proc/[0-9]*/comm"))
                            .stdout()
                            .lines())
                    .isSubsetOf("sleep", "bash", "cat", "env");
            assertThat(instance.run(Command.of("ls", "/sys/class/net")).orThrow())
                    .contains("lo")
                    .doesNotContain("eth");
        }
    }

    @Test
    void killingAGroupEndsTheChildrenButNotThoseThatLeftIt() {
        try (LocalInstance instance = Instances.start(PLAIN)) {
            RunningCommand command = instance.start(Command.shell(
                    "sleep 600 & echo $!; setsid bash -c 'echo $$; echo up; exec sleep 600 >&- 2>&-' & wait"));
            command.awaitOutput("up");
            List<Long> pids =
                    command.stdout().lines().limit(2).map(Long::valueOf).toList();

            command.killGroup();

            assertThat(command.await().exitCode()).isEqualTo(137);
            assertThat(command.stderr()).isEmpty();
            Await.until("the child to go", () -> !instance.isRunning(pids.get(0)));
            assertThat(instance.isRunning(pids.get(1))).isTrue();
        }
    }

    @Test
    void aChildThatKeepsStdoutOpenHoldsTheCommandOpen() {
        try (LocalInstance instance = Instances.start(PLAIN)) {
            assertThat(instance.run(Command.shell("(sleep 0.5; echo late) & echo early"))
                            .stdout())
                    .isEqualTo("early\nlate\n");
        }
    }

    @Test
    void onlyTheGivenHostPortsAnswerInside() throws IOException {
        HttpServer given = server();
        HttpServer other = server();
        try (LocalInstance instance =
                Instances.start(PLAIN.reaching(given.getAddress().getPort()))) {
            assertThat(instance.run(curl(given)).orThrow()).isEqualTo("hello");
            assertThat(instance.run(curl(other)).exitCode()).isEqualTo(7);

            instance.restart();

            assertThat(instance.run(curl(given)).orThrow()).isEqualTo("hello");
        } finally {
            given.stop(0);
            other.stop(0);
        }
    }

    @Test
    void theHostReachesPort80Inside() throws IOException {
        try (LocalInstance instance = Instances.start(PLAIN)) {
            assertThatThrownBy(() -> instance.connect(80)).isInstanceOf(ConnectException.class);
            Daemon server = instance.startDaemon(Command.java(Hello.class));
            Await.until("the server", () -> server.output().contains("up"));

            try (SocketChannel connection = instance.connect(80)) {
                connection.write(UTF_8.encode("GET / HTTP/1.0\r\n\r\n"));
                assertThat(new String(Channels.newInputStream(connection).readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 200")
                        .endsWith("\r\n\r\nhello");
            }
        }
    }

    @Test
    void claimedPathsAreWritableInsideAndTheHostDoesNotChange(@TempDir Path shared) throws IOException {
        String unique = UUID.randomUUID().toString();
        Path taken = Files.writeString(shared.resolve("app.pid"), "the host's");
        Path neighbour = Files.writeString(shared.resolve("neighbour"), "still here");
        List<String> fresh = List.of(
                "/var/lib/" + unique + "/a.pid",
                "/var/" + unique + "/web.pid",
                "/var/log/" + unique + ".pid",
                "/var/run/" + unique + ".pid",
                "/tmp/" + unique + ".pid",
                "/" + unique + "/a b/c.pid");
        try (LocalInstance instance = Instances.start(PLAIN)) {
            instance.write(taken.toString(), "ours");
            fresh.forEach(path -> instance.write(path, path));

            for (String path : fresh) {
                assertThat(instance.run(Command.of("cat", path)).orThrow()).isEqualTo(path);
                assertThat(Path.of(path)).doesNotExist();
            }
            assertThat(instance.run(Command.of("cat", taken.toString(), neighbour.toString()))
                            .orThrow())
                    .isEqualTo("oursstill here");
            assertThat(taken).hasContent("the host's");
            assertThat(instance.run(Command.of("test", "-w", "/usr")).exitCode())
                    .isEqualTo(1);
        }
    }

    @Test
    void aRestartLosesProcessesAndRunButKeepsTheFolderAndWhatRunsBeside() {
        try (LocalInstance instance = Instances.start(PLAIN)) {
            Path beside = instance.startBeside(Command.shell("echo $$; exec sleep 600"));
            RunningCommand command = instance.start(Command.shell(
                    "touch /run/state \"$1\"/kept; echo up; exec sleep 600",
                    instance.folder().toString()));
            command.awaitOutput("up");
            Await.until("its pid", () -> TextFiles.read(beside).endsWith("\n"));
            ProcessHandle database = ProcessHandle.of(
                            Long.parseLong(TextFiles.read(beside).strip()))
                    .orElseThrow();

            instance.restart();

            assertThat(command.await().exitCode()).isEqualTo(137);
            assertThat(instance.run(Command.of("ls", "-A", "/run")).orThrow()).isEmpty();
            assertThat(instance.folder().resolve("kept")).exists();
            assertThat(database.isAlive()).isTrue();

            instance.close();

            assertThat(database.isAlive()).isFalse();
            assertThat(instance.folder()).doesNotExist();
        }
    }

    @Test
    void systemdRunsOurUnitsAndNoneOfTheMachines() {
        try (LocalInstance instance = Instances.start(PLAIN.withSystemd(true))) {
            instance.write("/etc/systemd/system/web.service", "[Service]\nExecStart=/bin/sleep 600\n");
            instance.run(Command.of("systemctl", "start", "web")).orThrow();

            assertThat(instance.run(Command.shell("systemctl list-units --all --plain --no-legend --type=service"))
                            .orThrow()
                            .lines()
                            .filter(line -> line.contains(" loaded ")))
                    .singleElement()
                    .asString()
                    .containsPattern("web.service +loaded +active");
            assertThat(instance.run(Command.shell("cat /proc/$(systemctl show --value -p MainPID web)/cgroup"))
                            .orThrow())
                    .contains("0::/system.slice/web.service");
            assertThat(instance.run(Command.of("find", "/dev", "-type", "b")).orThrow())
                    .as("the machine's disks")
                    .isEmpty();
            assertThat(Path.of("/etc/systemd/system/web.service")).doesNotExist();
        }
    }

    private static Command curl(HttpServer server) {
        return Command.of(
                "curl", "-sS", "http://127.0.0.1:" + server.getAddress().getPort());
    }

    private static HttpServer server() throws IOException {
        return Hello.serve(0);
    }

    static final class Hello {
        private Hello() {}

        public static void main(String[] arguments) throws IOException {
            serve(80);
            System.out.println("up");
        }

        static HttpServer serve(int port) throws IOException {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
            server.createContext("/", exchange -> {
                try (exchange) {
                    exchange.sendResponseHeaders(200, 5);
                    exchange.getResponseBody().write("hello".getBytes(UTF_8));
                }
            });
            server.start();
            return server;
        }
    }
}
