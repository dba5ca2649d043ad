package dev.gracefuldrain;

import com.pulumi.core.Output;

/** Gives a policy's JSON to a resource in a way that suits pulumi-aws 6, which takes text, and 7, which takes an Either. */
final class PolicyInput {
    private PolicyInput() {}

    /** The cast is safe because the SDK sends an input by the class of its value, and sends an Either as what it holds. */
    @SuppressWarnings("unchecked")
    static <T> Output<T> of(Output<String> json) {
        return (Output<T>) json;
    }
}
