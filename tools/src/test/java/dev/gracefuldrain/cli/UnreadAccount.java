package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.operations.standin.BeanstalkApis;
import dev.gracefuldrain.operations.standin.IdentityApis;
import dev.gracefuldrain.operations.standin.InstanceApis;
import dev.gracefuldrain.operations.standin.LogsApis;
import dev.gracefuldrain.operations.standin.WiringApis;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A local AWS with nothing of ours in it, and {@code init} with only the rights that the manual lists. */
public final class UnreadAccount implements AutoCloseable {
    public final LocalAws aws = LocalAws.start(Operated.REGION);
    final InstanceApis instances = new InstanceApis(aws);
    public final BeanstalkApis beanstalk = new BeanstalkApis(aws);
    private final Path folder;
    private final WiringApis wiring;

    public UnreadAccount(Path folder) {
        this.folder = folder;
        new IdentityApis(aws);
        new LogsApis(aws);
        wiring = new WiringApis(aws);
    }

    /** Adds a group, with an instance for each role. */
    public void add(ExistingGroup existing, String... roles) {
        Group group = aws.autoScaling().createGroup(existing.name(), existing.tags());
        Stream.of(roles).forEach(role -> group.launch(aws.iam().role(role)));
    }

    /** Runs {@code init}, and returns the file that it wrote. */
    public String stackFile() throws IOException {
        init().exited(0);
        return TextFiles.read(file());
    }

    Path file() {
        return folder.resolve("Pulumi.prod.yaml");
    }

    /** Runs a command that reads the account, with only the rights that the manual lists for it. */
    public Ran run(String... args) throws IOException {
        Files.writeString(
                folder.resolve("Pulumi.keys.yaml"),
                "config: {aws:region: %s, aws:profile: operator, aws:sharedCredentialsFiles: [\"%s\"], aws:endpoints: %s}"
                        .formatted(Operated.REGION, signIn(args), endpoints()));
        return Ran.in(
                folder,
                Stream.concat(Stream.of(args), Stream.of("--stack", "keys")).toArray(String[]::new));
    }

    private Path signIn(String... args) throws IOException {
        Path credentials = folder.resolve("credentials");
        Operated.writeCredentials(credentials, Operated.operator(aws, args));
        return credentials;
    }

    private String endpoints() {
        return Operated.SERVICES.stream()
                .map(service -> "\"" + service + "\": \"" + aws.endpoint() + "\"")
                .collect(joining(", ", "[{", "}]"));
    }

    Ran init(String... more) throws IOException {
        Path credentials = signIn("init");
        List<String> args = List.of(
                "init",
                Stream.of(more).anyMatch(flag -> flag.startsWith("--project")) ? "--json=false" : "--out=" + file(),
                "--region=" + Operated.REGION,
                "--profile=operator",
                "--aws=sharedCredentialsFiles=[\"" + credentials + "\"]",
                "--aws=endpoints=" + endpoints());
        return Ran.in(folder, Stream.concat(args.stream(), Stream.of(more)).toArray(String[]::new));
    }

    @Override
    public void close() {
        wiring.close();
        aws.close();
    }
}
