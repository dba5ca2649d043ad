package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.testing.AwsCli;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Removing environments whose groups Beanstalk has deleted since the last update, under the real engine. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RemovalTest {
    /** The provider cannot look this region up, so the engine also sees the program do without that. */
    private static final String REGION = "ap-southeast-6";

    private static final String HEAD = """
            config:
              aws:region: ap-southeast-6
              graceful-drain:dispatcher: shared
              graceful-drain:defaults: {steps: [nginx]}
              graceful-drain:environments:
                last-rebuilt: {}
                last-terminated: {}
            """;

    private final Cloud cloud = new Cloud(REGION);
    private Engine engine;
    private Path scratch;
    private String shownAtRemoval = "";

    @BeforeAll
    void deploy(@TempDir Path folder) throws IOException {
        scratch = folder;
        Stream.of("rebuilt", "terminated", "last-rebuilt", "last-terminated")
                .forEach(name -> cloud.addGroup(ExistingGroup.beanstalk(name, 0)));
        engine = new Engine(scratch, Engine.CHECKOUT, new JavaLauncher(scratch.resolve("overrides")), cloud);
        engine.configure(HEAD + "    rebuilt: {}\n    terminated: {}\n");
        engine.up("--skip-preview");
    }

    @AfterAll
    void stop() {
        if (engine != null) {
            engine.close();
        }
    }

    @Test
    @Order(1)
    void removingTheEntriesWorksAndShowsHowToDeleteTheHookThatIsLeft() {
        String hook = rebuild("rebuilt");
        terminate("terminated");
        engine.configure(HEAD);

        Run removal = engine.onStack("up", "--yes", "--skip-preview").succeeded();

        assertThat(cloud.all(Kind.HOOK))
                .filteredOn(left -> !left.isManaged())
                .extracting(left -> left.text("name"))
                .containsExactly(hook);
        shownAtRemoval = commandFor("rebuilt", removal);
    }

    @Test
    @Order(2)
    void theCommandThatWasShownDeletesThatHookAndNoOtherAndCanBeRunTwice() {
        String ours = cloud.all(Kind.HOOK).stream()
                .filter(left -> !left.isManaged())
                .findFirst()
                .orElseThrow()
                .text("name");
        try (LocalAws aws = LocalAws.start(REGION)) {
            aws.api().add(Service.AUTO_SCALING, "DeleteLifecycleHook", request -> {
                Group group = aws.autoScaling().group(request.text("AutoScalingGroupName"));
                String name = request.text("LifecycleHookName");
                if (group.hook(name).isEmpty()) {
                    throw request.invalid("No Lifecycle Hook found with name " + name);
                }
                group.deleteHook(name);
                return Fields.none();
            });
            ExistingGroup rebuilt = ExistingGroup.beanstalk("rebuilt", 1);
            Group group = aws.autoScaling().createGroup(rebuilt.name(), rebuilt.tags());
            Stream.of(ours, ours + "-2", "backup")
                    .forEach(name -> group.putHook(Hook.terminating(name, Duration.ofMinutes(10))));

            for (int time = 0; time < 2; time++) {
                assertThat(new AwsCli(aws, scratch)
                                .bash(shownAtRemoval, Map.of())
                                .succeeded()
                                .err())
                        .isEmpty();
                assertThat(group.hooks()).extracting(Hook::name).containsExactly(ours + "-2", "backup");
            }
        }
    }

    @Test
    @Order(3)
    void destroyWorksAndShowsHowToDeleteTheHookThatIsLeft() {
        String hook = rebuild("last-rebuilt");
        terminate("last-terminated");

        Run destroy = engine.destroy();

        assertThat(cloud.managed()).isEmpty();
        assertThat(commandFor("last-rebuilt", destroy)).contains(hook);
    }

    /** The command as the user would copy it from the terminal. */
    private static String commandFor(String key, Run run) {
        Matcher line = Pattern.compile("(?m)^ *- " + key + " *: \"(.*delete-lifecycle-hook.*)\"$")
                .matcher(run.out());
        assertThat(line.find()).as(run.text()).isTrue();
        return line.group(1);
    }

    /** Returns the name of the hook, which the dispatcher has put on the new group. */
    private String rebuild(String environment) {
        String hook = cloud.all(Kind.HOOK).stream()
                .filter(thing -> thing.resource().equals(environment + "/hook"))
                .findFirst()
                .orElseThrow()
                .text("name");
        terminate(environment);
        ExistingGroup successor = ExistingGroup.beanstalk(environment, 1);
        cloud.addGroup(successor);
        cloud.add(Kind.HOOK, Map.of("autoscalingGroupName", successor.name(), "name", hook));
        return hook;
    }

    private void terminate(String environment) {
        cloud.removeGroup(ExistingGroup.beanstalk(environment, 0).name());
    }
}
