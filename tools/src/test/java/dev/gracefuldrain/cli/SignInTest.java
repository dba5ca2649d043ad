package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Loopback;
import dev.gracefuldrain.rehearsal.instance.Command;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What all four commands do before their own work. */
@Execution(ExecutionMode.CONCURRENT)
class SignInTest {
    private static final List<List<String>> COMMANDS = List.of(
            List.of("doctor"),
            List.of("status"),
            List.of("drill", "--env", "web", "--yes"),
            List.of("release", "--all", "--yes"));

    private static void eachCommandSaysInOneLine(Operated on, int status, String pattern, String... more) {
        for (List<String> command : COMMANDS) {
            Ran ran = on.run(Stream.concat(command.stream(), Stream.of(more)).toArray(String[]::new))
                    .exited(status);
            assertThat(ran.err().lines())
                    .singleElement()
                    .asString()
                    .startsWith("error: ")
                    .containsPattern(pattern);
            assertThat(ran.out()).isEmpty();
        }
        Ran json = on.run(
                Stream.concat(Stream.of("status", "--json"), Stream.of(more)).toArray(String[]::new));
        assertThat(json.json().at("/errors/0").asText()).containsPattern(pattern);
    }

    @Test
    void noCredentialsIsOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.unset("profile");
            eachCommandSaysInOneLine(on, 2, "no AWS credentials were found: set aws:profile");
            on.set("profile", "nobody");
            eachCommandSaysInOneLine(on, 2, "aws:profile: nobody is not in your AWS config");
            Path config = Files.writeString(on.folder.resolve("config"), "[profile nobody]\nregion = eu-west-1\n");
            on.set("sharedConfigFiles", "[\"" + config + "\"]");
            eachCommandSaysInOneLine(on, 2, "the AWS profile nobody gave no credentials");
            Files.writeString(config, "not a profile\n");
            eachCommandSaysInOneLine(on, 2, "config cannot be read as AWS profiles");
        }
    }

    @Test
    void credentialsThatAwsRefusesAreOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            Path stale = Files.writeString(
                    on.folder.resolve("stale"),
                    "[operator]\naws_access_key_id = AKIAGONE\naws_secret_access_key = hunter2\n");
            on.set("sharedCredentialsFiles", "[\"" + stale + "\"]");
            eachCommandSaysInOneLine(on, 2, "AWS refused your credentials in region eu-west-1 \\(InvalidClientTokenId");
        }
    }

    @Test
    void aWrongRegionIsOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.set("region", "Ireland");
            eachCommandSaysInOneLine(on, 2, "aws:region: Ireland is not a region's name");
            on.set("region", "eu-west-9");
            eachCommandSaysInOneLine(on, 2, "in region eu-west-9 .*check that the region is right");
        }
    }

    @Test
    void aRegionOrNameWithNothingOfTheStackIsOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            String line =
                    "nothing of stack \\w+ is in account 111122223333, eu-west-1: --stack or the region may be wrong";
            eachCommandSaysInOneLine(on, 1, line, "--stack", "prod");
            on.aws.eventBridge().rules().clear();
            assertThat(on.run("doctor").exited(1).out()).contains("fail    rule: ");
            on.aws.logs().groups().clear();
            on.aws.autoScaling().deleteGroup("web-servers");
            eachCommandSaysInOneLine(on, 1, line);
        }
    }

    @Test
    void anEndpointThatNeverAnswersIsOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX);
                Loopback hangsUp = new Loopback(
                        on.aws.account(), exchange -> exchange.getRequestBody().readAllBytes())) {
            on.aimAt(hangsUp.uri());
            assertThat(on.run("status").exited(2).err().lines())
                    .singleElement()
                    .asString()
                    .startsWith("error: AWS does not answer in region eu-west-1");
        }
    }

    @Test
    void anotherAccountIsRefusedBeforeAnythingIsRead() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.set("allowedAccountIds", "[\"999999999999\"]");
            eachCommandSaysInOneLine(
                    on, 2, "aws:allowedAccountIds: your credentials are for account 111122223333, not 999999999999");
            on.set("allowedAccountIds", "[999999999999, 111122223333]");
            on.set("forbiddenAccountIds", "[111122223333]");
            eachCommandSaysInOneLine(on, 2, "aws:forbiddenAccountIds");
            assertThat(on.calls()).containsOnly("GetCallerIdentity");
            on.unset("forbiddenAccountIds");
            on.run("status").exited(0);
        }
    }

    @Test
    void worksAsTheRoleThatTheStackAssumes() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            Role deployer = on.aws.iam().administrator();
            deployer.trust(Policy.parse("""
                    {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": "*",
                      "Condition": {"StringEquals": {"sts:ExternalId": "sesame"}}}]}"""));
            on.set("assumeRole", "{roleArn: \"" + deployer.arn() + "\", sessionName: deploy, externalId: sesame}");
            assertThat(on.run("doctor").exited(0).out()).contains("assumed-role/administrator/deploy");
            assertThat(on.calls()).containsOnly("AssumeRole");

            on.set("assumeRole", "{roleArn: \"" + deployer.arn() + "\", externalId: barley}");
            eachCommandSaysInOneLine(on, 2, "aws:assumeRole: cannot assume arn:.*administrator");
            on.set("assumeRole", "{roleArn: \"" + deployer.arn() + "\", externalId: {secure: AAAA}}");
            eachCommandSaysInOneLine(on, 2, "aws:assumeRole holds a secure value");
            on.set("assumeRole", "deployer");
            eachCommandSaysInOneLine(on, 2, "aws:assumeRole has the wrong shape");
        }
    }

    @Test
    void assumesAChainOfRolesInOrder() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            Role deployer = on.aws.iam().administrator();
            Role jump = on.aws.iam().role("jump");
            String trust = """
                    {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": "*"}]}""";
            jump.trust(Policy.parse(trust));
            deployer.trust(Policy.parse(trust));
            on.set(
                    "assumeRoles",
                    "[{roleArn: \"%s\", sessionName: hop}, {roleArn: \"%s\", sessionName: deploy}]"
                            .formatted(jump.arn(), deployer.arn()));

            assertThat(on.run("status").exited(0).out()).contains("assumed-role/administrator/deploy");
            assertThat(on.aws.journal().calls("AssumeRole"))
                    .extracting(call -> call.caller())
                    .containsExactly("operator", "hop");

            on.set("assumeRole", "{roleArn: \"" + jump.arn() + "\"}");
            eachCommandSaysInOneLine(on, 2, "aws:assumeRole and aws:assumeRoles are both set");
            on.unset("assumeRole");
            on.set("assumeRoles", "[{sessionName: hop}]");
            eachCommandSaysInOneLine(on, 2, "aws:assumeRoles has no roleArn");
        }
    }

    @Test
    void nothingThatCouldDecideTheAccountIsPassedOverInSilence() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.set("defaultTags", "{tags: {team: shop}}");
            assertThat(on.run("status", "--region", "eu-west-1").exited(0).err())
                    .isEmpty();
            eachCommandSaysInOneLine(on, 2, "--region: us-east-1 is not the stack's aws:region", "--region=us-east-1");

            on.set("region", "{secure: AAAA}");
            on.set("assumeRoleWithWebIdentity", "{roleArn: deploy}");
            on.set("secretKey", "hunter2");
            on.set("regoin", "us-east-1");
            assertThat(on.run("status", "--region", "eu-west-1").exited(0).err())
                    .contains(
                            "aws:assumeRoleWithWebIdentity is not used",
                            "aws:secretKey is not used",
                            "aws:regoin is not used")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aListOfGroupsThatIsDeniedIsOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.aws.faults().add(Fault.deny("DescribeAutoScalingGroups"));
            eachCommandSaysInOneLine(on, 1, "you may not call autoscaling:DescribeAutoScalingGroups: allow");
        }
    }

    @Test
    void aProcessOfItsOwnTakesTheStandardVariablesAndUsesNoColourOffATerminal() throws Exception {
        try (Operated on = DoctorChecksTest.healthy(DoctorChecksTest.STACK)) {
            Stream.of("region", "profile", "sharedCredentialsFiles", "endpoints")
                    .forEach(on::unset);
            on.rule("mail").setEnabled(false);
            List<String> command = new ArrayList<>(List.of(
                    Command.JAVA,
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Main.class.getName()));
            command.addAll(on.withStackFile("doctor"));
            ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
            builder.environment().clear();
            builder.environment().putAll(on.operator("doctor").environment());
            builder.environment().remove("AWS_REGION");
            builder.environment()
                    .putAll(Map.of(
                            "AWS_DEFAULT_REGION", Operated.REGION,
                            "AWS_ENDPOINT_URL", on.aws.endpoint().toString(),
                            "AWS_EC2_METADATA_DISABLED", "true",
                            "AWS_CONFIG_FILE", "/dev/null",
                            "AWS_SHARED_CREDENTIALS_FILE", "/dev/null",
                            "TERM", "xterm-256color"));
            Process process = builder.start();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(printed)
                    .startsWith("Stack test")
                    .contains("3 environments: 2 ready, 1 broken")
                    .doesNotContain("\u001b");
            assertThat(process.waitFor()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"doctor --probe", "status --since", "drill --yes", "release --all"})
    void helpNamesTheOptionsAndExitStatusesAndAsksNoAccount(String commandAndOption) {
        List<String> words = Splitter.on(' ').splitToList(commandAndOption);
        StringWriter out = new StringWriter();
        assertThat(Main.commandLine().setOut(new PrintWriter(out)).execute(words.get(0), "--help"))
                .isZero();
        assertThat(out.toString()).contains(words.get(1), "--json", "--stack", "Exit status: 0");
    }

    @Test
    void badArgumentsAreRefusedBeforeAnyCall() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            assertThat(on.run("status", "--since", "24").exited(2).err()).contains("--since: 24 has no unit");
            assertThat(on.run("status", "--since", "0s").exited(2).err()).contains("out of range");
            assertThat(on.run("status", "--lines", "-1").exited(2).err()).contains("--lines: -1 is negative");
            assertThat(on.run("release").exited(2).err()).contains("name one instance, or pass --all");
            assertThat(on.run("release", "--all", "i-12345678").exited(2).err()).contains("not both");
            assertThat(on.run("drill", "web").exited(2).err()).contains("web is not an instance's id");
            assertThat(on.calls()).isEmpty();
        }
    }
}
