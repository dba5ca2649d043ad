package dev.gracefuldrain.rehearsal.aws.iam;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Which key encrypts what. A key is from outside the stack, so its own policy is taken to leave the decision to IAM. */
public final class Kms {
    private final Account account;
    private final Map<String, String> keyByResource = new ConcurrentHashMap<>();

    public Kms(Account account) {
        this.account = account;
    }

    /** The resource is a topic's or a queue's ARN, or a log group's name. */
    public void encrypt(String resource, String keyArn) {
        keyByResource.put(resource, keyArn);
    }

    public Optional<String> keyOf(String resource) {
        return Optional.ofNullable(keyByResource.get(resource));
    }

    /** The first action on the resource's key that the role lacks to write to it through this service. */
    public Optional<String> missingPermission(Role role, String service, String resource) {
        String via = service + "." + account.region() + ".amazonaws.com";
        return keyOf(resource)
                .flatMap(key -> Stream.concat(
                                Stream.of("kms:GenerateDataKey", "kms:Decrypt"),
                                service.equals("logs")
                                        ? Stream.of("kms:Encrypt", "kms:ReEncryptTo", "kms:DescribeKey")
                                        : Stream.empty())
                        .filter(action -> !role.allows(Access.to(action, key).with("kms:ViaService", via)))
                        .findFirst());
    }
}
