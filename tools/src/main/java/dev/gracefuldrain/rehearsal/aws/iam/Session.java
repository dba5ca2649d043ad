package dev.gracefuldrain.rehearsal.aws.iam;

import java.time.Instant;
import java.util.Map;

/**
 * Temporary credentials of a role. They are made up, and good only for the local AWS that issued them.
 *
 * @param name an instance's id or a function's name
 */
public record Session(
        Role role, String name, String arn, String accessKeyId, String secretKey, String token, Instant expires) {
    /** The variables from which every AWS client takes credentials. */
    public Map<String, String> environment() {
        return Map.of("AWS_ACCESS_KEY_ID", accessKeyId, "AWS_SECRET_ACCESS_KEY", secretKey, "AWS_SESSION_TOKEN", token);
    }
}
