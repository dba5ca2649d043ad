package dev.gracefuldrain.rehearsal.aws.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What CreateFunction is given.
 *
 * @param layerFiles the texts that its layers put under {@code /opt}, by relative path
 */
public record Configuration(
        String name,
        Role role,
        String handler,
        String runtime,
        int memoryMb,
        Duration timeout,
        Map<String, String> variables,
        Path zip,
        Map<String, String> layerFiles,
        String logGroup) {
    private static final Set<String> RESERVED = Set.of(
            "AWS_REGION",
            "AWS_DEFAULT_REGION",
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
            "AWS_SESSION_TOKEN",
            "AWS_EXECUTION_ENV",
            "AWS_LAMBDA_FUNCTION_NAME",
            "AWS_LAMBDA_RUNTIME_API",
            "LAMBDA_TASK_ROOT");

    public Configuration {
        variables = Map.copyOf(variables);
        layerFiles = Map.copyOf(layerFiles);
        require(name.matches("[a-zA-Z0-9_-]{1,64}"), "The function name " + name + " is not valid");
        require(runtime.startsWith("java"), "The local Lambda runs only Java, not " + runtime);
        require(memoryMb >= 128 && memoryMb <= 10_240, "MemorySize must be from 128 to 10240");
        require(timeout.toSeconds() >= 1 && timeout.toSeconds() <= 900, "Timeout must be from 1 to 900");
        require(Json.of(variables).toString().getBytes(UTF_8).length <= 4096, "The environment variables exceed 4 KB");
        for (String key : variables.keySet()) {
            require(key.matches("[a-zA-Z]\\w+") && !RESERVED.contains(key), "The variable " + key + " cannot be set");
        }
        require(Files.isRegularFile(zip), "The function's code " + zip + " does not exist");
    }

    static void require(boolean valid, String otherwise) {
        if (!valid) {
            throw new AwsError("InvalidParameterValueException", otherwise);
        }
    }
}
