package dev.gracefuldrain.rehearsal.aws.events;

import java.util.Optional;

/** Where a rule sends its events. */
public record RuleTarget(String id, String arn, Optional<String> deadLetterArn) {}
