package dev.gracefuldrain.program;

import com.pulumi.Pulumi;
import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** The entry point for Pulumi. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Pulumi.run(context -> {
            try {
                // Pulumi silently turns a name like 0123 into 83, and only the file still shows that.
                Path stackFile = Path.of("Pulumi." + context.stackName() + ".yaml");
                if (Files.exists(stackFile)) {
                    StackFile.read(stackFile);
                }
                DrainProgram.run(context, RawConfig.fromEnvironment(System.getenv()));
            } catch (ConfigException e) {
                // Pulumi prints this kind without a stack trace.
                throw new RunException(e.getMessage(), e);
            }
        });
    }
}
