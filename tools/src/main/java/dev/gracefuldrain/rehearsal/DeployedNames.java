package dev.gracefuldrain.rehearsal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import java.util.Optional;
import java.util.UUID;

/** What a stack's outputs call one environment's resources. */
record DeployedNames(String key, String group, String hook, String function, String rule, JsonNode outputs) {
    /** Empty unless the environment is deployed with its hook. */
    static Optional<DeployedNames> of(DeployedStack stack, String key) {
        JsonNode outputs = stack.outputs().path("environments").path(key);
        return Optional.of(outputs)
                .filter(found -> found.path("mode").asText().equalsIgnoreCase("enforce") && found.hasNonNull("group"))
                .map(found -> new DeployedNames(
                        key,
                        found.path("group").asText(),
                        found.path("hook").asText(),
                        found.path("function").asText(),
                        found.path("rule").asText(),
                        found));
    }

    /** The role that the stack gave rights to, or else one with the output policy, attached as the user would. */
    Role instanceRole(LocalAws aws) {
        return Json.text(outputs.path("instanceRole")).map(aws.iam()::role).orElseGet(() -> {
            Role role = aws.iam().role("instances-" + UUID.nameUUIDFromBytes((hook + key).getBytes(UTF_8)));
            Json.text(outputs.path("instancePolicy")).ifPresent(text -> role.putPolicy("drain", Policy.parse(text)));
            return role;
        });
    }
}
