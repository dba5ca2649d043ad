package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "render",
        header = "Write what the stack would deploy to a folder, for review.",
        description =
                "For each environment: the SSM document, its script, the event pattern and the policies. Also"
                        + " resources.json, with every resource that the program registers, and index.md, which says what each file is. Ids are made up, and AWS is not asked.")
final class RenderCommand implements Callable<Integer> {
    @Mixin
    private StackOptions options = new StackOptions();

    @Option(
            names = "--out",
            required = true,
            paramLabel = "DIR",
            description = "Where to write. Files of the same names are replaced.")
    private Path out = Path.of("");

    @Override
    public Integer call() {
        RawConfig raw = options.readAndName();
        StackConfig config = StackConfig.parse(raw);
        DeployedStack stack = MockedProgram.run(options.stackName(), raw);
        List<Environment> environments = options.select(config.resolve(options.stackName(), stack.directory())).stream()
                .filter(environment -> !environment.isOff())
                .toList();
        stack.warnings().forEach(options::warn);
        if (!config.discover().isEmpty()) {
            options.warn("discover needs an account, so each of its rules is shown with one made-up match");
        }
        options.warnOfEncryptedValues(raw);
        Map<String, String> files = new Rendering(stack).files(environments);
        String index = RenderIndex.name(environments);
        files.put(index, RenderIndex.of(options.stackName(), environments, files.keySet()));
        try {
            makeFolders(environments);
            for (Map.Entry<String, String> file : files.entrySet()) {
                Path path = out.resolve(file.getKey()).toAbsolutePath();
                Files.createDirectories(path.getParent());
                Files.writeString(path, file.getValue());
            }
        } catch (IOException e) {
            throw new ConfigException(
                    "--out: cannot write " + e.getMessage() + ": name a folder that you may write to");
        }
        if (options.json()) {
            List<String> keys = environments.stream().map(Environment::key).toList();
            options.printJson(Map.of("out", out.toString(), "environments", keys, "files", files.keySet()));
        } else {
            options.out()
                    .printf(
                            "Wrote %d files for %d environments to %s. Start with %s%n",
                            files.size(), environments.size(), out, index);
        }
        return 0;
    }

    /** macOS's disks ignore case, and one environment's files would silently replace another's. */
    private void makeFolders(List<Environment> environments) throws IOException {
        Map<Path, String> keyByFolder = new HashMap<>();
        for (Environment environment : environments) {
            Path folder =
                    Files.createDirectories(out.resolve(environment.key())).toRealPath();
            String other = keyByFolder.putIfAbsent(folder, environment.key());
            if (other != null) {
                throw new ConfigException("--out: " + other + " and " + environment.key()
                        + " would share a folder on this disk: render each to a folder of its own, with --env");
            }
        }
    }
}
