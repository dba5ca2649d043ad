package dev.gracefuldrain.rehearsal.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Decision;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
    private static final String GROUP =
            "arn:aws:autoscaling:eu-west-1:111122223333:autoScalingGroup:uuid:autoScalingGroupName/";

    @ParameterizedTest
    @CsvSource({
        "web, web, true",
        "web, web-eu, false",
        "web, Web, false",
        "web*, web-eu, true",
        "w?b, web, true",
        "w?b, wb, false",
        "*a*b, xaxbxb, true",
        "*a*b, xaxbx, false",
        "web${*}, web*, true",
        "web${*}, web-eu, false",
        "w${?}b, web, false",
        "${$}{x}, ${x}, true",
        "a.c, abc, false",
        "?, \uD83D\uDE00, true"
    })
    void aResourceMatchesByWildcardsAndEscapes(String pattern, String name, boolean allowed) {
        Policy policy = policy("'Effect':'Allow','Action':'autoscaling:Complete*','Resource':'"
                + GROUP.replace("uuid", "*") + pattern + "'");
        assertThat(policy.allows(Access.to("autoscaling:completeLifecycleAction", GROUP + name)))
                .isEqualTo(allowed);
        assertThat(policy.allows(Access.to("autoscaling:PutLifecycleHook", GROUP + name)))
                .isFalse();
    }

    @Test
    void aWildcardStaysInItsPartOfTheArn() {
        Policy policy = policy("'Effect':'Allow','Action':'*','Resource':'arn:aws:ssm:*:1:document/a'");
        assertThat(policy.allows(Access.to("ssm:SendCommand", "arn:aws:ssm:r:1:document/a")))
                .isTrue();
        assertThat(policy.allows(Access.to("ssm:SendCommand", "arn:aws:ssm:r:2:x:1:document/a")))
                .isFalse();
        assertThat(policy.allows(Access.to("ssm:SendCommand", "*"))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "StringEquals, a*, a*, true",
        "StringEquals, a*, ab, false",
        "StringEquals, a, , false",
        "StringEquals, a${$}, a$, true",
        "StringLike, a*, ab, true",
        "StringNotEquals, a, a, false",
        "StringNotEquals, a, , true",
        "StringNotLike, a*, b, true",
        "StringEqualsIfExists, a, , true",
        "StringEqualsIfExists, a, b, false",
        "StringEqualsIgnoreCase, a, A, true",
        "Null, true, , true",
        "Null, true, a, false",
        "Bool, true, false, false",
        "ArnEquals, arn:aws:events:r:1:rule/a*, arn:aws:events:r:1:rule/ab, true",
        "ArnLike, arn:aws:events:r:1:rule/a*, arn:aws:events:r:2:rule/ab, false"
    })
    void aConditionTestsTheRequestsKey(String operator, String wanted, String given, boolean allowed) {
        Policy policy =
                policy("'Effect':'Allow','Action':'*','Resource':'*','Condition':{'%s':{'ssm:resourceTag/k':'%s'}}"
                        .formatted(operator, wanted));
        Access access =
                Access.to("ssm:SendCommand", "*").withResourceTags(given == null ? Map.of() : Map.of("k", given));
        assertThat(policy.allows(access)).isEqualTo(allowed);
    }

    @Test
    void anExplicitDenyBeatsAnyAllowAndABoundaryLimitsIt() {
        try (LocalAws aws = LocalAws.start("eu-west-1")) {
            Role role = aws.iam().administrator();
            role.putPolicy("deny", Policy.denying("ssm:Send*"));
            role.limitTo(Policy.allowing("ssm:*"));

            assertThat(role.decide(Access.to("ssm:SendCommand", "*"))).isEqualTo(Decision.EXPLICIT_DENY);
            assertThat(role.decide(Access.to("ssm:ListCommands", "*"))).isEqualTo(Decision.ALLOW);
            assertThat(role.decide(Access.to("sns:Publish", "*"))).isEqualTo(Decision.IMPLICIT_DENY);
        }
    }

    @Test
    void aRolesPoliciesMustFitIamsQuotas() {
        try (LocalAws aws = LocalAws.start("eu-west-1")) {
            Role role = aws.iam().role("web");
            Policy large = Policy.allowing("ssm:" + "a".repeat(6_200));
            role.putPolicy("first", large);
            IntStream.range(0, 10).forEach(i -> role.attach("arn" + i, Policy.allowing("ssm:A")));

            assertThatThrownBy(() -> role.putPolicy("second", large)).hasMessageContaining("10240");
            assertThatThrownBy(() -> role.attach("arn0", large)).hasMessageContaining("6144");
            assertThatThrownBy(() -> role.attach("eleventh", Policy.allowing("ssm:A")))
                    .hasMessageContaining("PoliciesPerRole");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'Effect':'Allow','Action':'*' | Resource",
                "'Effect':'allow','Action':'*','Resource':'*' | Effect",
                "'Effect':'Allow','Action':'SendCommand','Resource':'*' | service:Action",
                "'Effect':'Allow','Action':'*','Resource':[] | Resource",
                "'Effect':'Allow','Action':'*','Resource':'web' | neither an ARN",
                "'Effect':'Allow','Action':'*','Resource':'*','Conditions':{} | Conditions",
                "'Effect':'Allow','Action':'*','Resource':'*','Condition':'none' | Condition",
                "'Effect':'Allow','Action':'*','Resource':'arn:aws:s3:::${aws:username}' | ${aws:username}",
                "'Effect':'Allow','Action':'*','Resource':'*','Condition':{'IpAddress':{'k':'v'}} | IpAddress"
            })
    void whatIsNotUnderstoodIsRefused(String statement, String named) {
        assertThatThrownBy(() -> policy(statement))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(named);
    }

    private static Policy policy(String statement) {
        return Policy.parse(("{'Version':'2012-10-17','Statement':[{" + statement + "}]}").replace('\'', '"'));
    }
}
