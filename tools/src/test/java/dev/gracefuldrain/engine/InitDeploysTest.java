package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.cli.UnreadAccount;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The file that {@code init} writes, as the real Pulumi CLI reads it. */
class InitDeploysTest {
    private static final int ENVIRONMENTS = 1000;
    private static final List<String> ROLES = List.of("aws-elasticbeanstalk-ec2-role", "007", "True", "@team,a=b");

    /** YAML, or Pulumi after it, would take each of these for something other than a name. */
    private static final List<String> AWKWARD_ENVIRONMENTS = List.of(
            "1234",
            "0123",
            "1e10",
            "0x1F",
            "true",
            "True",
            "FALSE",
            "null",
            "Null",
            "secure",
            "2024-01-01",
            "shop",
            "SHOP");

    private static final List<String> AWKWARD_GROUPS = List.of(
            "shop",
            "007",
            "1.50",
            "no",
            "~",
            "a: b",
            "# c",
            "'d' \"e\"",
            "[f]",
            "*g",
            "${h} $$",
            "{{ i }}",
            "j\nk",
            "l\\m",
            " n ",
            "日本語 🚀",
            "o\u2028p",
            "resources.json",
            "q".repeat(255));

    @Test
    @Tag("large")
    void aThousandEnvironmentsWithAwkwardNamesDeploy(@TempDir Path scratch) throws IOException {
        List<ExistingGroup> groups = new ArrayList<>();
        Stream.concat(
                        AWKWARD_ENVIRONMENTS.stream(),
                        Stream.iterate(0, i -> i + 1).map("%040d"::formatted))
                .limit(ENVIRONMENTS)
                .forEach(name -> groups.add(ExistingGroup.beanstalk(name, 0)));
        AWKWARD_GROUPS.forEach(name -> groups.add(new ExistingGroup(name, Map.of())));
        Cloud cloud = new Cloud("eu-west-1");
        ROLES.forEach(cloud::addRole);
        groups.forEach(cloud::addGroup);
        String file;
        try (UnreadAccount account = new UnreadAccount(Files.createDirectory(scratch.resolve("init")))) {
            for (int i = 0; i < groups.size(); i++) {
                account.add(groups.get(i), ROLES.get(i % ROLES.size()));
            }
            account.add(new ExistingGroup("nodes", Map.of("eks:cluster-name", "main")));
            file = account.stackFile();
        }

        // The engine runs `pulumi stack init` on it, as a user would, and that rewrites the file.
        Files.writeString(scratch.resolve("Pulumi." + Engine.STACK + ".yaml"), file);
        try (Engine engine = new Engine(scratch, Engine.CHECKOUT, new JavaLauncher(scratch.resolve("none")), cloud)) {
            engine.up("--skip-preview");

            assertThat(engine.outputs()
                            .path("environments")
                            .valueStream()
                            .map(entry -> entry.path("group").asText() + " "
                                    + entry.path("instanceRole").asText()))
                    .containsExactlyInAnyOrderElementsOf(Stream.iterate(0, i -> i + 1)
                            .limit(groups.size())
                            .map(i -> groups.get(i).name() + " " + ROLES.get(i % ROLES.size()))
                            .toList());
            assertThat(cloud.all(Kind.HOOK)).isEmpty();
            assertThat(engine.stackFile()).content().contains("nodes belongs to EKS");
        }
    }
}
