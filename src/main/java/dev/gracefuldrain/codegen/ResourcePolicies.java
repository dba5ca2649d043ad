package dev.gracefuldrain.codegen;

import static dev.gracefuldrain.codegen.Statement.allow;
import static dev.gracefuldrain.codegen.Statement.denyPlainHttp;

import java.util.List;

/** The policies that sit on a stack's queue and bucket. */
public record ResourcePolicies(Account account, Layout layout) {
    /** Lets this stack's rules leave what they could not deliver. */
    public String deadLetters() {
        List<String> queue = List.of(account.arn("sqs", layout.deadLetterQueue()));
        List<String> rules = List.of(account.arn("events", "rule/" + layout.stackPrefix() + "*"));
        return Statement.policy(List.of(
                allow(List.of("sqs:SendMessage"), queue)
                        .forService("events.amazonaws.com")
                        .when("ArnLike", "aws:SourceArn", rules),
                denyPlainHttp("sqs:*", queue)));
    }

    public String bucket(String name) {
        String bucket = "arn:" + account.partition() + ":s3:::" + name;
        return Statement.policy(List.of(denyPlainHttp("s3:*", List.of(bucket, bucket + "/*"))));
    }
}
