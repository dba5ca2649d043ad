package dev.gracefuldrain.rehearsal.aws;

import dev.gracefuldrain.rehearsal.stack.RegisteredResource;

/** The local AWS refuses a resource, as the real one would during {@code pulumi up}. */
public final class DeploymentException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DeploymentException(RegisteredResource resource, RuntimeException cause) {
        super("AWS would refuse " + resource.type() + " " + resource.name() + ": " + cause.getMessage(), cause);
    }
}
