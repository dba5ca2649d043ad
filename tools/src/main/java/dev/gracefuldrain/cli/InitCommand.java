package dev.gracefuldrain.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.YamlText;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.init.AccountReader;
import dev.gracefuldrain.operations.init.Candidate;
import dev.gracefuldrain.operations.init.FirstStack;
import dev.gracefuldrain.operations.init.ProjectFiles;
import dev.gracefuldrain.operations.init.Survey;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Text;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "init",
        header = "Read an account, and write a stack file or a whole project for it, in observe mode.",
        description =
                "Lists the Beanstalk environments and the other Auto Scaling groups of one region, with their"
                        + " instance roles, and says what it left out and why. It changes nothing in AWS, and overwrites no file.")
final class InitCommand implements Callable<Integer> {
    private static final Set<String> CREDENTIALS = Set.of("accessKey", "secretKey", "token");

    @Option(
            names = {"-s", "--stack"},
            paramLabel = "NAME",
            description = "The stack, whose file is Pulumi.NAME.yaml in this folder. Default: dev.")
    private @Nullable String stack;

    @Option(
            names = {"--config", "--out"},
            paramLabel = "FILE",
            description = "Write this file instead. Its name gives the stack's, unless --stack does.")
    private @Nullable Path config;

    @Option(
            names = "--project",
            paramLabel = "DIR",
            description =
                    "Write a Pulumi project there, with the stack file in it. A project that this has written gains one more stack.")
    private @Nullable Path project;

    @Option(names = "--region", paramLabel = "NAME", description = "Default: that of your AWS settings.")
    private @Nullable String region;

    @Option(names = "--profile", paramLabel = "NAME", description = "The AWS profile, which the file then names.")
    private @Nullable String profile;

    @Option(
            names = "--aws",
            paramLabel = "KEY=VALUE",
            description = "Another aws: key to use and to write, with JSON for a map or a list. May be repeated.")
    private Map<String, String> awsKeys = new LinkedHashMap<>();

    @Option(names = "--json", description = "Put one JSON value, and nothing else, on stdout.")
    private boolean json;

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() {
        String name = StackOptions.stackName(stack, config);
        if (!name.matches("[\\w.-]{1,100}")) {
            throw new ConfigException(
                    "--stack: " + Text.show(name) + " is not a stack's name: use up to 100 letters, digits, _ . and -");
        }
        if (project != null && config != null) {
            throw new ConfigException("--project puts the stack file in that folder: leave out --out");
        }
        Optional<ProjectFiles> own = Optional.ofNullable(project).map(ProjectFiles::new);
        own.ifPresent(ProjectFiles::check);
        Path file = config == null
                ? own.map(ProjectFiles::folder).orElse(Path.of("")).resolve("Pulumi." + name + ".yaml")
                : config;
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw exists(file);
        }
        Map<String, String> given = providerKeys();
        Map<String, String> written = new LinkedHashMap<>();
        given.forEach((key, value) -> written.put(key, asYaml(key, value)));
        Screen err = new Screen(command.commandLine().getErr(), Ansi.OFF);
        Survey survey;
        try (Aws aws = Aws.connect(new RawConfig(given, Set.of()))) {
            Layout layout = new Layout(RawConfig.PROJECT, name, StackConfig.FLEET, Placement.SHARED);
            survey = AccountReader.read(aws, layout, new Parallel(err::line));
        }
        written.putIfAbsent("aws:region", survey.account().region());
        written.putIfAbsent("aws:allowedAccountIds", "[\"" + survey.account().id() + "\"]");
        FirstStack first = FirstStack.of(survey, written, raw -> MockedProgram.run(name, raw));
        write(own, file, first.text());
        first.survey().warnings().forEach(warning -> err.line("warning: " + warning));
        survey.whyNoPolicy()
                .ifPresent(reason -> err.line("warning: attachPolicyToRole is commented out, because " + reason
                        + ". The file says what to do."));
        if (json) {
            printJson(name, file, first.survey());
        } else {
            print(name, file, first.survey());
        }
        return 0;
    }

    private Map<String, String> providerKeys() {
        Map<String, String> keys = new LinkedHashMap<>();
        Optional.ofNullable(region).ifPresent(value -> keys.put("aws:region", value));
        Optional.ofNullable(profile).ifPresent(value -> keys.put("aws:profile", value));
        awsKeys.forEach((typed, value) -> {
            String key = typed.replaceFirst("^aws:", "");
            if (!key.matches("[a-zA-Z0-9]+")) {
                throw new ConfigException("--aws: " + Text.show(typed) + " is not a key: write it like assumeRole");
            }
            if (CREDENTIALS.contains(key)) {
                throw new ConfigException(
                        "--aws: " + key + " would be written in plain text: use --profile or the environment");
            }
            keys.put("aws:" + key, value);
        });
        keys.values().removeIf(String::isEmpty);
        return keys;
    }

    /** JSON is YAML too, once it is on one line. */
    private static String asYaml(String key, String value) {
        if (!value.matches("(?s)\\s*[{\\[].*")) {
            return YamlText.scalar(value);
        }
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(value)
                    .toString();
        } catch (JsonProcessingException e) {
            throw new ConfigException("--aws: " + key + " starts like JSON but is not: quote its keys and its text");
        }
    }

    private static void write(Optional<ProjectFiles> own, Path file, String text) {
        try {
            if (own.isPresent()) {
                own.get().write();
            }
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw exists(file);
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be written: name a file in a folder that you may write to");
        }
    }

    private static ConfigException exists(Path file) {
        return new ConfigException(file + " exists, and init overwrites nothing: name a new stack with --stack, or"
                + " another file with --out and copy from that");
    }

    private void print(String name, Path file, Survey survey) {
        Screen out = new Screen(command.commandLine().getOut(), Ansi.OFF);
        long environments =
                survey.added().stream().filter(each -> each.ref().beanstalk()).count();
        out.line("Wrote " + file + " for account " + survey.account().id() + ", "
                + survey.account().region() + ": " + Screen.count(environments, "Beanstalk environment") + " and "
                + Screen.count(survey.added().size() - environments, "other group") + ", in observe mode.");
        if (!survey.leftOut().isEmpty()) {
            out.line("Left out: " + survey.leftOut().size() + ". The end of the file says why.");
        }
        printRoles(out, survey.rolesThatGainRights());
        out.line("");
        if (survey.warnings().contains(Survey.deployedAlready(name))) {
            out.line("Do not deploy this file. Copy from it, or run `init` again with another --stack.");
            return;
        }
        if (project == null) {
            out.line("Read it, keep it beside Pulumi.yaml as Pulumi." + name + ".yaml, and then run:");
        } else {
            out.line("Read it. Run `mvn install -DskipTests` once in a clone of graceful-drain "
                    + ScriptProgram.version() + ", and then in " + project + ":");
        }
        out.line("  pulumi stack init " + name);
        out.line("  pulumi up");
        out.line("  graceful-drain doctor --stack " + name + " --probe");
    }

    private static void printRoles(Screen out, Map<String, List<String>> roles) {
        if (roles.isEmpty()) {
            return;
        }
        out.line("");
        out.line("`pulumi up` will give " + Screen.count(roles.size(), "role") + " the rights to:");
        Survey.RIGHTS.forEach(right -> out.line("  - " + right));
        out.line("To spare a role, such as a bastion's, remove its entries first:");
        roles.forEach((role, names) -> out.line(Screen.withNames("  " + role + ": ", names)));
    }

    private void printJson(String name, Path file, Survey survey) {
        Map<String, Object> report = ImmutableMap.of(
                "stack",
                name,
                "account",
                survey.account().id(),
                "region",
                survey.account().region(),
                "file",
                file.toString(),
                "attachesPolicy",
                survey.whyNoPolicy().isEmpty(),
                "roles",
                survey.rolesThatGainRights(),
                "rights",
                Survey.RIGHTS,
                "added",
                reported(survey.added()),
                "leftOut",
                reported(survey.leftOut()),
                "warnings",
                survey.warnings());
        command.commandLine().getOut().println(ReportJson.of(report).toPrettyString());
    }

    record Reported(String name, boolean beanstalk, Optional<String> role, Optional<String> reason) {}

    private static List<Reported> reported(List<Candidate> candidates) {
        return candidates.stream()
                .map(each -> new Reported(each.ref().name(), each.ref().beanstalk(), each.role(), each.leftOut()))
                .toList();
    }
}
