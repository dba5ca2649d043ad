package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.spec.Text;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that need an account. */
final class AccountOptions {
    @Option(
            names = "--from-aws",
            description = "Work on what is deployed in the account and region, by any program, and not on a stack"
                    + " file. --stack narrows that.")
    boolean fromAws;

    @Option(
            names = "--region",
            paramLabel = "NAME",
            description = "The AWS region. Default: aws:region, or that of your AWS settings.")
    private @Nullable String region;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            description = "The AWS profile. Default: aws:profile, or that of your AWS settings.")
    private @Nullable String profile;

    /** Signs in as the config and these options say. */
    Aws connect(RawConfig raw, Consumer<String> warn) {
        Aws.unusedKeys(raw).forEach(warn);
        return Aws.connect(with(with(raw, "region", region), "profile", profile));
    }

    /** An option may not contradict the config, since one of the two would then name the wrong account. */
    private static RawConfig with(RawConfig raw, String name, @Nullable String value) {
        if (value == null) {
            return raw;
        }
        if (value.isEmpty()) {
            throw new ConfigException("--" + name + " is empty: give it a value, or leave it out");
        }
        Optional<String> configured = raw.get("aws:" + name).filter(other -> !other.equals(value));
        if (configured.isPresent() && !raw.secretKeys().contains("aws:" + name)) {
            throw new ConfigException("--" + name + ": " + Text.show(value) + " is not the stack's aws:" + name + ", "
                    + Text.show(configured.get()) + ": leave it out, or change the config");
        }
        return raw.withPlain("aws:" + name, value);
    }
}
