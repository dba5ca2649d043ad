package dev.gracefuldrain.testing;

import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs shell text that we give to users, with the real AWS CLI aimed at a local AWS. */
public record AwsCli(LocalAws aws, Path folder) {
    /** An older CLI ignores the variable for the endpoint, and would call AWS. */
    private static final String LOOPBACK_ONLY = "aws() { \"$AWS_CLI\" --endpoint-url \"$AWS_ENDPOINT_URL\" \"$@\"; }\n";

    public Run bash(String script, Map<String, String> variables, String... arguments) {
        Session operator = aws.operator();
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(Map.of(
                "AWS_CLI", Programs.require("aws").toString(),
                "AWS_ENDPOINT_URL", aws.endpoint().toString(),
                "AWS_EC2_METADATA_DISABLED", "true",
                "AWS_CONFIG_FILE", "/dev/null",
                "AWS_ACCESS_KEY_ID", operator.accessKeyId(),
                "AWS_SECRET_ACCESS_KEY", operator.secretKey(),
                "AWS_SESSION_TOKEN", operator.token()));
        List<String> command = Stream.concat(
                        Stream.of("bash", "-c", LOOPBACK_ONLY + script, "script"), Stream.of(arguments))
                .toList();
        return Run.in(folder, all, command);
    }
}
