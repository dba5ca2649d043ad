package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.codegen.ScriptProgram;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeployHooksCommandTest {
    private static final String BEFORE = ".platform/hooks/predeploy/zz-graceful-drain.sh";
    private static final String AFTER = ".platform/confighooks/postdeploy/00-graceful-drain.sh";

    @TempDir
    Path folder;

    @Test
    void beanstalkGetsFourProgramsThatHoldNeitherAfterLinesNorACallToAutoScaling() throws IOException {
        Ran ran = run("{timeout: 20m, after: {secure: AAAB}}").exited(0);

        assertThat(written())
                .containsExactlyInAnyOrder(
                        BEFORE, AFTER, BEFORE.replace("hooks", "confighooks"), AFTER.replace("confighooks", "hooks"))
                .allMatch(path -> Files.isExecutable(file(path)));
        assertThat(file(BEFORE)).content().contains("\npredeploy\n360\n600\n", "\"after\": []");
        assertThat(String.join("", ScriptProgram.STAY.sources().values())).doesNotContain("LifecycleAction");
        assertThat(ran.err()).contains("waits 6m", "aws:elasticbeanstalk:command to 1440", "--deploy-timeout 1440s");

        assertThat(run("{timeout: 20m}", "--deploy-timeout", "1440s").exited(0).err())
                .isEmpty();
        assertThat(file(BEFORE)).content().contains("\npredeploy\n1200\n600\n");
    }

    @Test
    void codeDeployGetsTwoAndTheLinesForItsAppspec() throws IOException {
        Ran ran = run("{}", "--for", "codedeploy").exited(0);

        assertThat(written()).hasSize(2).allMatch(path -> ran.out().contains("location: " + path));
        assertThat(ran.out())
                .containsSubsequence("ApplicationStop", "before-stop.sh", "timeout: 3600", "ApplicationStart");
    }

    @Test
    void checkWritesNothingAndFailsOnAFileThatIsMissingChangedOrNotAProgram() throws IOException {
        assertThat(run("{}", "--check").exited(1).out()).contains("missing");
        assertThat(folder.resolve("app")).doesNotExist();
        run("{}").exited(0);
        run("{}", "--check").exited(0);

        assertThat(run("{steps: [sidekiq]}", "--check", "--json")
                        .exited(1)
                        .json()
                        .findValuesAsText("state"))
                .containsExactly("stale", "stale", "current", "current");
        run("{}", "--check").exited(0);
        assertThat(file(AFTER).toFile().setExecutable(false, false)).isTrue();
        run("{}", "--check").exited(1);
        run("{}").exited(0);
        run("{}", "--check").exited(0);
    }

    @Test
    void aFileThatItDidNotWriteStopsItAll() throws IOException {
        Files.createDirectories(file(AFTER).getParent());
        Files.writeString(file(AFTER), "#!/bin/bash\necho mine\n");

        assertThat(run("{}").exited(2).err()).contains(AFTER, "nothing was changed");

        assertThat(written()).containsExactly(AFTER);
        assertThat(file(AFTER)).content().contains("mine");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{steps: [{type: command, quiet: pause, resume: {secure: AAAB}}]} | --check | secure:",
                "{steps: [{type: command, idle: idle, resume: go}]} | --check | nothing to undo",
                "{mode: off} | --json | mode is off",
                "{} | --deploy-timeout=2h | 3600s",
                "{} | --env=other | name one",
            })
    void whatItCannotDoIsRefusedWithTheFix(String entry, String flag, String fix) throws IOException {
        assertThat(run(entry, flag).exited(2).err()).contains(fix);
        assertThat(folder.resolve("app")).doesNotExist();
    }

    private Path file(String path) {
        return folder.resolve("app").resolve(path);
    }

    private List<String> written() throws IOException {
        try (Stream<Path> files = Files.walk(file(""))) {
            return files.filter(Files::isRegularFile)
                    .map(path -> file("").relativize(path).toString())
                    .toList();
        }
    }

    private Ran run(String entry, String... flags) throws IOException {
        Path config = Files.writeString(
                folder.resolve("Pulumi.test.yaml"),
                "config:\n  graceful-drain:environments: {other: {}, shop: " + entry + "}\n");
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(
                                Stream.of(
                                        "deploy-hooks",
                                        "--env",
                                        "shop",
                                        "--config",
                                        config.toString(),
                                        "--out",
                                        file("").toString()),
                                Stream.of(flags))
                        .toArray(String[]::new));
        return new Ran(status, out.toString(), err.toString());
    }
}
