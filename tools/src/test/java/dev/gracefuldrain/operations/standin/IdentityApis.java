package dev.gracefuldrain.operations.standin;

import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** STS, and IAM's reads. Every role has an instance profile of the same name. */
public final class IdentityApis {
    private static final Service STS = new Service("sts", Protocol.QUERY, "2011-06-15");
    private static final Service IAM = new Service("iam", Protocol.QUERY, "2010-05-08");
    private static final Pattern CONDITION_KEY = Pattern.compile("\"((?:aws|ssm):[^\"]+)\"\\s*:");

    private final LocalAws aws;

    public IdentityApis(LocalAws aws) {
        this.aws = aws;
        aws.api().addScoped(STS, "GetCallerIdentity", request -> {
            request.needsNoPermission();
            return Fields.of("Account", aws.account().id())
                    .and("Arn", request.caller().arn());
        });
        aws.api().addScoped(STS, "AssumeRole", this::assume);
        aws.api().add(IAM, "GetRole", request -> Fields.of("Role", describe(role(request.text("RoleName")))));
        aws.api()
                .add(
                        IAM,
                        "GetInstanceProfile",
                        request -> Fields.of(
                                "InstanceProfile",
                                Fields.of("Roles", List.of(describe(role(request.text("InstanceProfileName")))))));
        aws.api().add(IAM, "SimulatePrincipalPolicy", this::simulate);
    }

    private Fields assume(Request request) {
        request.needsNoPermission();
        Access access = Access.to("sts:AssumeRole", request.text("RoleArn"))
                .by(request.caller().role().arn())
                .with("sts:ExternalId", request.optional("ExternalId").orElse(""));
        Role role = aws.iam()
                .find(request.text("RoleArn"))
                .filter(found -> found.trusts(access))
                .orElseThrow(() -> new AwsError(403, "AccessDenied", "Not authorized to perform: sts:AssumeRole"));
        Session session = aws.iam().issue(role, request.text("RoleSessionName"), Duration.ofHours(1));
        return Fields.of(
                "Credentials",
                Fields.of("AccessKeyId", session.accessKeyId())
                        .and("SecretAccessKey", session.secretKey())
                        .and("SessionToken", session.token())
                        .and("Expiration", session.expires()));
    }

    /** Like the real simulator, it knows of no tag that the request does not give. */
    private Fields simulate(Request request) {
        Role role = role(request.text("PolicySourceArn", "arn:.{16,}"));
        String resource = Iterables.getOnlyElement(request.texts("ResourceArns", 1), "*");
        Map<String, String> context = new HashMap<>();
        request.items("ContextEntries")
                .forEach(entry -> context.put(
                        entry.path("ContextKeyName").asText(),
                        entry.at("/ContextKeyValues/0").asText()));
        List<Fields> results = new ArrayList<>();
        for (String action : request.texts("ActionNames", 100)) {
            Access access = new Access(action, resource, context, Optional.empty());
            boolean allowed = role.allows(access);
            List<String> missing = allowed
                    ? List.of()
                    : role.inlinePolicies().values().stream()
                            .flatMap(policy ->
                                    CONDITION_KEY.matcher(policy.text()).results())
                            .map(key -> key.group(1))
                            .filter(key -> !access.context().containsKey(key))
                            .toList();
            String decision = allowed ? "allowed" : "implicitDeny";
            Fields result = Fields.of("EvalActionName", action).and("EvalDecision", decision);
            results.add(
                    resource.equals("*")
                            ? result.and("MissingContextValues", missing)
                            : result.and(
                                    "ResourceSpecificResults",
                                    List.of(Fields.of("EvalResourceName", resource)
                                            .and("EvalResourceDecision", decision)
                                            .and("MissingContextValues", missing))));
        }
        return Fields.of("EvaluationResults", results).and("IsTruncated", false);
    }

    private Role role(String nameOrArn) {
        return aws.iam()
                .find(nameOrArn)
                .orElseThrow(() -> new AwsError(404, "NoSuchEntity", nameOrArn + " cannot be found."));
    }

    private static Fields describe(Role role) {
        return Fields.of("RoleName", role.name()).and("Arn", role.arn());
    }
}
