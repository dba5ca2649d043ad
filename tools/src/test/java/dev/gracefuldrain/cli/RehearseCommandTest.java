package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.Isolation;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(ExecutionMode.CONCURRENT)
class RehearseCommandTest {
    private static final String WORKER = "steps: [{type: process, pidFile: /run/worker.pid}]";

    @TempDir
    Path folder;

    private record Ran(int status, String out, String err) {
        JsonNode json() {
            return Json.parse(out);
        }
    }

    @Test
    void theSampleStackDrainsItsRealWorkloads() {
        Stream.of("nginx", "sidekiq", "redis-server").forEach(Programs::require);

        Ran ran = rehearse("--config", "Pulumi.dev.yaml", "--strict");

        assertThat(ran.status()).as(ran.out()).isZero();
        assertThat(ran.out())
                .contains("the Beanstalk worker job in flight finished", "the process job in flight finished")
                .contains(
                        "the Sidekiq job in flight finished",
                        "the job offered to Sidekiq during the drain stayed queued")
                .contains("the script's signed heartbeat was accepted", "3 passed, 0 failed, 0 skipped")
                .doesNotContain("\u001b");
    }

    @Test
    void aDeployCutsJobsShortWithoutTheHooksAndTheReportDrawsBoth() throws IOException {
        Stream.of("nginx", "sidekiq", "redis-server", "systemctl").forEach(Programs::require);
        Path report = folder.resolve("report.html");
        String entries = "shop: {}, tier: {steps: [beanstalkWorker]}, site: {steps: [nginx]},"
                + " lines: {steps: [{type: command, quiet: pause, idle: idle}]}";

        Ran ran = rehearse("--deploy", "--config", config(entries), "--report", report.toString());

        if (ran.out().contains("SKIPPED shop")) {
            Programs.missing(ran.out());
        }
        assertThat(ran.out())
                .contains(
                        "PASSED shop",
                        "the Sidekiq job finished, once",
                        "nginx answered a request while the hook waited")
                .contains("the new Sidekiq took the next job", "without the hooks, the deploy cut 1 of 1")
                .contains("PASSED tier", "but will run again", "SKIPPED site", "FAILED lines", "no resume line");
        assertThat(ran.status()).isOne();
        assertThat(report)
                .content()
                .containsSubsequence("<h2>shop", "With the hooks", ">finished<", "Without them", ">lost<", "<h2>site");
    }

    @Test
    void anEntryWithNoStepsDrainsTheProgramsThatAreInstalled() throws IOException {
        Stream.of("nginx", "sidekiq", "redis-server").forEach(Programs::require);

        Ran ran = rehearse("--config", config("shop-web: {}"), "--strict");

        assertThat(ran.status()).as(ran.out()).isZero();
        assertThat(ran.out())
                .contains("the Sidekiq job in flight finished", "the nginx job in flight finished")
                .contains("auto is given what is installed here: sidekiq and nginx");
    }

    @Test
    void anEntryWithOnlyACommandStepIsSaidToHaveTriedOnlyTheWiring() throws IOException {
        Ran ran = rehearse("--config", config("worker: {steps: [{type: command, quiet: 'true'}]}"));

        assertThat(ran.status()).as(ran.out()).isZero();
        assertThat(ran.out())
                .contains("PASSED worker: only the wiring was tried")
                .doesNotContain("finished its work");
    }

    @Test
    void withoutTheDrainTheJobIsLost() throws IOException {
        Ran ran = rehearse("--config", config("worker: {" + WORKER + "}"), "--without-drain", "--json");

        assertThat(ran.status()).isZero();
        assertThat(ran.json().at("/scenario").asText()).isEqualTo("without-drain");
        assertThat(ran.json().at("/environments/0/jobs/0/state").asText()).isEqualToIgnoringCase("lost");
    }

    @Test
    void theReportShowsTheScaleInWithAndWithoutTheDrain() throws IOException {
        Path page = folder.resolve("report.html");

        Ran ran = rehearse("--config", config("worker: {" + WORKER + "}"), "--report", page.toString());

        assertThat(ran.status()).as(ran.out()).isZero();
        assertThat(page).content(UTF_8).contains("Without it", ">lost<");
    }

    @Test
    void theUsersOwnLinesRunOnlyWhenAskedFor() throws IOException {
        Path quiet = folder.resolve("quiet");
        Path after = folder.resolve("after");
        String config = config("worker: {steps: [{type: command, quiet: touch %s, idle: 'true'}], after: [touch %s]}"
                .formatted(quiet, after));

        Ran standIns = rehearse("--config", config);
        assertThat(standIns.status()).as(standIns.out()).isZero();
        assertThat(standIns.out()).contains("stand-ins replace your command and after lines");
        assertThat(quiet).doesNotExist();
        assertThat(after).doesNotExist();

        Ran own = rehearse("--config", config, "--run-commands");
        assertThat(own.status()).as(own.out()).isZero();
        assertThat(quiet).exists();
        assertThat(after).exists();
    }

    @Test
    void aDrainThatFailsExits1WithItsReason() throws IOException {
        Ran ran =
                rehearse("--config", config("worker: {" + WORKER + ", after: ['exit 3']}"), "--run-commands", "--json");

        assertThat(ran.status()).isEqualTo(1);
        assertThat(ran.json().get("passed").asBoolean(true)).isFalse();
        assertThat(ran.json().at("/environments/0/summary").asText()).contains("step-failed");
    }

    @Test
    void whatCannotBeRehearsedIsSkippedWithTheReason() throws IOException {
        String config = config("idle: {mode: 'off'}, plain: {autoScalingGroup: plain, " + WORKER + "}");

        Ran ran = rehearse("--config", config, "--fault", "rebuild");

        assertThat(ran.status()).isZero();
        assertThat(ran.out())
                .contains("SKIPPED idle: its mode is off", "SKIPPED plain: only a Beanstalk", "Nothing was rehearsed");
        assertThat(rehearse("--config", config, "--fault", "rebuild", "--strict")
                        .status())
                .isEqualTo(1);
    }

    /** The throw-away machine is itself a local instance, in which Sidekiq is hidden. */
    @Test
    void aThrowAwayMachineNeedsNoNamespacesAndAMissingProgramNamesItsPackage() throws IOException {
        String sidekiq = Programs.require("sidekiq").toRealPath().toString();
        String config = config("jobs: {steps: [sidekiq]}, worker: {" + WORKER + "}");
        Command command = Command.of(
                        Command.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        Main.class.getName(),
                        "rehearse",
                        "--config",
                        config,
                        Isolation.FLAG)
                .with("CLASSPATH", System.getProperty("java.class.path"))
                .under(Command.shell("mount --bind /dev/null \"$1\" && shift && exec \"$@\"", sidekiq));

        try (LocalInstance machine = Instances.start(InstanceOptions.defaults())) {
            CommandResult result = machine.start(command).await(Duration.ofMinutes(4));

            assertThat(result.exitCode()).as(result.toString()).isZero();
            assertThat(result.stdout())
                    .contains("PASSED worker", "SKIPPED jobs: sidekiq is not installed (Debian package ruby-sidekiq)");
        }
    }

    @Test
    @Tag("large")
    void aLargeStackGetsALineForEachEnvironment() throws IOException {
        String entries = IntStream.range(10, 22)
                .mapToObj(i -> "app-" + i + ": {" + WORKER + "}")
                .collect(Collectors.joining(", "));

        Ran ran = rehearse("--config", config(entries), "--without-drain", "--parallel", "6");

        assertThat(ran.out())
                .contains("6 at a time", "[12/12] PASSED", "12 passed")
                .doesNotContain("starts a job");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--fault stuck-jbo | stuck-job",
                "--fault spot --without-drain | leave one out",
                "--parallel 0 | 1 or more",
                "--env wroker | worker"
            })
    void badUsageExits2WithTheFix(String arguments, String fix) throws IOException {
        List<String> all = new ArrayList<>(Splitter.on(' ').splitToList(arguments));
        all.addAll(List.of("--config", config("worker: {" + WORKER + "}")));

        Ran ran = rehearse(all.toArray(String[]::new));

        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.err()).contains(fix);
        assertThat(ran.out()).isEmpty();
    }

    private String config(String environments) throws IOException {
        String text = "config:\n  graceful-drain:environments: {" + environments + "}\n";
        return Files.writeString(folder.resolve("Pulumi.test.yaml"), text).toString();
    }

    private static Ran rehearse(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(Stream.of("rehearse"), Stream.of(arguments))
                        .toArray(String[]::new));
        if (err.toString().contains(Isolation.FLAG + "\n")) {
            Programs.missing(err.toString());
        }
        return new Ran(status, out.toString(), err.toString());
    }
}
