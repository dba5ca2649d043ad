package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two stacks, each in a local AWS and a region of its own, and a third that cannot sign in. */
@Execution(ExecutionMode.CONCURRENT)
class SeveralStacksTest {
    @TempDir
    Path project;

    private Operated ireland;
    private Operated tokyo;

    @BeforeEach
    void deploy() throws IOException {
        ireland = new Operated("ireland", Operated.NGINX);
        tokyo = new Operated("tokyo", "aws:region: ap-northeast-1\n" + Operated.NGINX.replace("web", "shop"));
        Files.writeString(project.resolve("Pulumi.locked.yaml"), "config: {aws:profile: nobody, environments: {}}\n");
    }

    @AfterEach
    void close() throws IOException {
        ireland.close();
        tokyo.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"doctor", "status", "report"})
    void eachStackIsReadInItsOwnRegionAndOneThatFailsHidesNoOther(String command) throws IOException {
        assertThat(run(command, "-s", "ireland", "-s", "tokyo").exited(0).out())
                .contains("eu-west-1", "ap-northeast-1");

        Ran ran = run(command, "-s", "ireland", "-s", "locked", "-s", "tokyo").exited(2);
        assertThat(ran.out()).contains("eu-west-1", "ap-northeast-1");
        assertThat(ran.out() + ran.err()).contains("stack locked: aws:profile: nobody is not in");

        JsonNode json = run(command, "-s", "locked", "-s", "ireland", "-s", "tokyo", "--json")
                .exited(2)
                .json();
        assertThat(json.path("ok").asBoolean()).isFalse();
        assertThat(json.findValuesAsText("region")).containsOnly("eu-west-1", "ap-northeast-1");
        assertThat(json.toString()).contains("nobody is not in");
    }

    @Test
    void anEnvironmentOrAnInstanceNeedsToBeInOnlyOneOfThem() throws IOException {
        assertThat(run("doctor", "-s", "ireland", "-s", "tokyo", "--env", "shop")
                        .exited(0)
                        .out())
                .contains("ready     shop")
                .doesNotContain("ireland");
        assertThat(run("doctor", "-s", "ireland", "-s", "tokyo", "--env", "none")
                        .exited(2)
                        .err())
                .contains("matches nothing");
        assertThat(run("status", tokyo.instance("shop").id(), "-s", "ireland", "-s", "tokyo")
                        .exited(0)
                        .out())
                .contains("of shop: InService");
        assertThat(run("release", "--all", "-s", "ireland", "-s", "tokyo")
                        .exited(2)
                        .err())
                .contains("release takes one stack");
    }

    private Ran run(String... args) throws IOException {
        ireland.saveStack(project, args);
        tokyo.saveStack(project, args);
        return Ran.in(project, args);
    }
}
