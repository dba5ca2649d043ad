package dev.gracefuldrain.rehearsal.aws.ssm;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.ec2.Ec2;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** SendCommand and CancelCommand. */
record SendApi(Account account, Ec2 ec2, Ssm ssm) {
    void addTo(Api api) {
        api.addScoped(Service.SSM, "SendCommand", this::send);
        api.add(Service.SSM, "CancelCommand", this::cancel);
    }

    private Fields send(Request request) {
        String name = request.text("DocumentName", "[a-zA-Z0-9_\\-.:/]{3,128}").replaceFirst("^arn:.*:document/", "");
        List<String> ids = request.texts("InstanceIds", 50);
        String comment = request.optional("Comment", ".{0,100}").orElse("");
        int timeout = request.number("TimeoutSeconds", 30, 2_592_000).orElse(3600);
        if (ids.isEmpty()) {
            throw request.invalid("The local AWS needs InstanceIds; it does not know Targets.");
        }
        request.authorize(account.arn("ssm", "document/" + name), Map.of());
        for (String id : ids) {
            request.authorize(
                    account.arn("ec2", "instance/" + id),
                    ec2.find(id).map(Instance::tags).orElse(Map.of()));
        }
        if (Set.copyOf(ids).size() < ids.size()) {
            throw new AwsError("DuplicateInstanceId", "You can't specify an instance id in more than one place.");
        }
        Document document = Optional.ofNullable(ssm.documents().get(name))
                .orElseThrow(() -> new AwsError("InvalidDocument", "The document " + name + " does not exist."));
        if (!request.optional("DocumentVersion").orElse("1").matches("\\$DEFAULT|\\$LATEST|1")) {
            throw new AwsError("InvalidDocumentVersion", "The document version isn't valid or doesn't exist.");
        }
        Map<String, List<String>> given = new LinkedHashMap<>();
        request.input()
                .path("Parameters")
                .properties()
                .forEach(field -> given.put(field.getKey(), Json.texts(field.getValue())));
        Order order = new Order(
                UUID.randomUUID().toString(),
                document,
                given,
                document.resolve(given),
                comment,
                Duration.ofSeconds(timeout),
                logGroup(request, name));
        List<Invocation> invocations = ids.stream()
                .map(id -> new Invocation(account, order, managed(id)))
                .toList();
        Fields reply = Fields.of("Command", ListApi.command(invocations, Progress.pending()));
        invocations.forEach(invocation -> ssm.agent(invocation.instance()).accept(invocation));
        return reply;
    }

    private static Optional<String> logGroup(Request request, String document) {
        JsonNode config = request.input().path("CloudWatchOutputConfig");
        String group = config.path("CloudWatchLogGroupName").asText("/aws/ssm/" + document);
        if (group.isEmpty() || group.length() > 512) {
            throw request.invalid("CloudWatchLogGroupName must have 1 to 512 characters");
        }
        return Optional.of(group)
                .filter(name -> config.path("CloudWatchOutputEnabled").asBoolean());
    }

    /** A stopped instance counts as valid. */
    private Instance managed(String id) {
        return ec2.find(id)
                .filter(instance -> instance.state() != Instance.State.SHUTTING_DOWN
                        && instance.state() != Instance.State.TERMINATED
                        && ssm.agent(instance).state() != Agent.State.UNREGISTERED)
                .orElseThrow(() -> new AwsError(
                        "InvalidInstanceId",
                        "Instances [[" + id + "]] not in a valid state for account " + account.id()));
    }

    private Fields cancel(Request request) {
        String id = request.text("CommandId", ".{36}");
        List<String> instances = request.texts("InstanceIds", 50);
        List<Invocation> found = ssm.invocations().stream()
                .filter(each -> each.commandId().equals(id))
                .toList();
        if (found.isEmpty()) {
            throw new AwsError("InvalidCommandId", "The specified command ID isn't valid.");
        }
        found.stream()
                .filter(each -> instances.isEmpty()
                        || instances.contains(each.instance().id()))
                .forEach(each -> ssm.agent(each.instance()).cancel(each));
        return Fields.none();
    }
}
