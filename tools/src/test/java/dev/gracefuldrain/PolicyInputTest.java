package dev.gracefuldrain;

import static org.assertj.core.api.Assertions.assertThat;

import com.pulumi.core.Either;
import com.pulumi.core.Output;
import com.pulumi.core.annotations.Import;
import com.pulumi.resources.CustomResource;
import com.pulumi.resources.CustomResourceOptions;
import com.pulumi.resources.ResourceArgs;
import com.pulumi.test.Mocks;
import com.pulumi.test.PulumiTest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PolicyInputTest {
    /** In the shape that pulumi-aws 7 gives a policy's arguments. */
    public static final class EitherArgs extends ResourceArgs {
        @Import(name = "policy", required = true)
        final Output<Either<String, Map<String, Object>>> policy;

        EitherArgs(Output<Either<String, Map<String, Object>>> policy) {
            this.policy = policy;
        }
    }

    @AfterEach
    void cleanUp() {
        PulumiTest.cleanup();
    }

    @Test
    void anInputThatTakesAnEitherSendsTheTextAsItIs() {
        List<Map<String, Object>> sent = new CopyOnWriteArrayList<>();
        Mocks mocks = resource -> {
            sent.add(resource.inputs);
            return CompletableFuture.completedFuture(Mocks.ResourceResult.of(Optional.of("id"), Map.of()));
        };

        PulumiTest.withMocks(mocks)
                .runTest(context -> new CustomResource(
                        "aws:iam/rolePolicy:RolePolicy",
                        "policy",
                        new EitherArgs(PolicyInput.of(Output.of("{}"))),
                        CustomResourceOptions.Empty))
                .throwOnError();

        assertThat(sent).contains(Map.of("policy", "{}"));
    }
}
