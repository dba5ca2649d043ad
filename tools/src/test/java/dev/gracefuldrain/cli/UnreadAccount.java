package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.operations.standin.BeanstalkApis;
import dev.gracefuldrain.operations.standin.IdentityApis;
import dev.gracefuldrain.operations.standin.InstanceApis;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A local AWS with nothing of ours in it, and {@code init} with only the rights that the manual lists. */
public final class UnreadAccount implements AutoCloseable {
    final LocalAws aws = LocalAws.start(Operated.REGION);
    final InstanceApis instances = new InstanceApis(aws);
    final BeanstalkApis beanstalk = new BeanstalkApis(aws);
    private final Path folder;

    public UnreadAccount(Path folder) {
        this.folder = folder;
        new IdentityApis(aws);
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

    Ran init(String... more) throws IOException {
        Path credentials = folder.resolve("credentials");
        Operated.writeCredentials(credentials, Operated.operator(aws, "init"));
        String endpoints = Operated.SERVICES.stream()
                .map(service -> "\"" + service + "\": \"" + aws.endpoint() + "\"")
                .collect(joining(", ", "[{", "}]"));
        List<String> args = List.of(
                "init",
                "--out=" + file(),
                "--region=" + Operated.REGION,
                "--profile=operator",
                "--aws=sharedCredentialsFiles=[\"" + credentials + "\"]",
                "--aws=endpoints=" + endpoints);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(args.stream(), Stream.of(more)).toArray(String[]::new));
        return new Ran(status, out.toString(), err.toString());
    }

    @Override
    public void close() {
        aws.close();
    }
}
