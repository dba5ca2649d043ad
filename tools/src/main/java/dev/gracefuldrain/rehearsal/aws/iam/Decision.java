package dev.gracefuldrain.rehearsal.aws.iam;

import java.util.Comparator;
import java.util.stream.Stream;

/** IAM's answer. When policies disagree, the later constant wins. */
public enum Decision {
    IMPLICIT_DENY,
    ALLOW,
    EXPLICIT_DENY;

    public boolean allowed() {
        return this == ALLOW;
    }

    static Decision strongest(Stream<Decision> decisions) {
        return decisions.max(Comparator.naturalOrder()).orElse(IMPLICIT_DENY);
    }
}
