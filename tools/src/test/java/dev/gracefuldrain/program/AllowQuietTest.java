package dev.gracefuldrain.program;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.MoreCollectors;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllowQuietTest {
    /** What the manual of the first release let everyone who probes do. */
    private static final Policy RELEASED_PROBER = Policy.parse("""
            {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "ssm:SendCommand",
              "Resource": ["arn:aws:ssm:*:*:document/graceful-drain-*", "arn:aws:ec2:*:*:instance/*"]}]}
            """);

    @ParameterizedTest
    @ValueSource(strings = {"perEnvironment", "shared"})
    void itAddsTwoDocumentsThatNeitherAProberNorTheDispatcherMaySend(String dispatcher) {
        String keys =
                "aws:region: eu-west-1\ndispatcher: %s\nenvironments: {shop: {attachPolicyToRole: app, allowQuiet: %s}}";
        DeployedStack without = Stacks.deploy(keys.formatted(dispatcher, false));
        DeployedStack with = Stacks.deploy(keys.formatted(dispatcher, true));
        JsonNode names = with.outputs().at("/environments/shop");

        assertThat(without.ofType("aws:ssm/document:Document")).hasSize(1);
        assertThat(without.resources().toString()).doesNotContain("allowQuiet", "quiet-");
        assertThat(with.resources()).hasSize(without.resources().size() + 2);
        assertThat(policies(with)).isEqualTo(policies(without));
        assertThat(with.ofType("aws:ssm/document:Document"))
                .extracting(document -> document.inputs().path("name").asText())
                .contains(names.path("quietDocument").asText());

        JsonNode library = with.ofType("aws:ssm/document:Document").stream()
                .map(document -> document.inputs().path("name"))
                .filter(name -> name.asText().matches("quiet-graceful-drain-.*\\.program"))
                .collect(MoreCollectors.onlyElement());

        List<Policy> senders = policies(with).stream()
                .filter(text -> text.contains("ssm:SendCommand"))
                .map(Policy::parse)
                .toList();
        assertThat(senders).hasSize(1);
        for (Policy policy : List.of(RELEASED_PROBER, senders.get(0))) {
            assertThat(policy.allows(sending(with, names.path("document")))).isTrue();
            assertThat(policy.allows(sending(with, names.path("quietDocument"))))
                    .isFalse();
            assertThat(policy.allows(sending(with, library))).isFalse();
        }
    }

    private static Access sending(DeployedStack stack, JsonNode document) {
        return Access.to(
                "ssm:SendCommand", "arn:aws:ssm:" + stack.region() + ":111122223333:document/" + document.asText());
    }

    private static List<String> policies(DeployedStack stack) {
        return stack.resources().stream()
                .map(RegisteredResource::inputs)
                .filter(inputs -> inputs.has("policy"))
                .map(inputs -> inputs.path("policy").asText())
                .sorted()
                .toList();
    }
}
