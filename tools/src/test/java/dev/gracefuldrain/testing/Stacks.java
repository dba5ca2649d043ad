package dev.gracefuldrain.testing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.spec.DrainStep;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Stacks from a few lines of YAML, whose keys need no namespace. */
public final class Stacks {
    private Stacks() {}

    public static RawConfig raw(String keys) {
        return StackFile.parse("Pulumi.test.yaml", ("config:\n" + keys.indent(2)).getBytes(StandardCharsets.UTF_8));
    }

    public static DeployedStack deploy(String keys) {
        return MockedProgram.run("test", raw(keys));
    }

    /** One step, from its config in YAML's flow style. */
    public static DrainStep step(String config) {
        return StackConfig.parse(raw("environments: {shop: {steps: [" + config + "]}}"))
                .environments()
                .get(0)
                .spec()
                .steps()
                .get(0);
    }

    /** Beanstalk environments on one role, with names as long as they can be. */
    public static String fleet(int size, String dispatcher) {
        return fleet(size, dispatcher, i -> environment(i) + ": {}");
    }

    public static String fleet(int size, String dispatcher, IntFunction<String> entry) {
        return """
                aws:region: ap-northeast-1
                dispatcher: %s
                defaults: {steps: [nginx], attachPolicyToRole: aws-elasticbeanstalk-ec2-role}
                environments:
                """.formatted(dispatcher)
                + IntStream.range(0, size)
                        .mapToObj(i -> "  " + entry.apply(i) + "\n")
                        .collect(Collectors.joining());
    }

    public static String environment(int number) {
        return "e".repeat(35) + "-%04d".formatted(number);
    }

    /** The one resource whose type ends in this word, and that has this name. */
    public static RegisteredResource resource(DeployedStack stack, String type, String name) {
        return stack.resources().stream()
                .filter(r -> r.type().endsWith(":" + type) && r.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + type + " named " + name));
    }

    public static JsonNode json(String text) {
        try {
            return new ObjectMapper().readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a shell line that does nothing, and that hardly compresses. */
    public static String noise(int length) {
        return "true x" + new BigInteger(5 * length, new Random(1)).toString(32);
    }
}
