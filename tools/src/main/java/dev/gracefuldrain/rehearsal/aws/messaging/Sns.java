package dev.gracefuldrain.rehearsal.aws.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.iam.Kms;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The account's topics, and Publish. */
public final class Sns {
    private static final int LARGEST_MESSAGE = 256 * 1024;

    public record Message(String topicArn, String body, Map<String, String> attributes) {}

    private final Kms kms;
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private final List<Message> messages = new CopyOnWriteArrayList<>();

    public Sns(Api api, Kms kms) {
        this.kms = kms;
        api.addScoped(Service.SNS, "Publish", this::publish);
    }

    /** The topics' ARNs. Live: a change to the set changes the account. */
    public Set<String> topics() {
        return topics;
    }

    public List<Message> messages() {
        return List.copyOf(messages);
    }

    private Fields publish(Request request) {
        String topic = request.text("TopicArn");
        request.authorize(topic, Map.of());
        if (!topics.contains(topic)) {
            throw new AwsError(404, "NotFound", "Topic does not exist");
        }
        kms.missingPermission(request.caller().role(), "sns", topic).ifPresent(action -> {
            throw new AwsError("KMSAccessDenied", "The caller is not authorized to perform: " + action);
        });
        Optional<String> subject = request.optional("Subject");
        if (subject.filter(text -> !text.matches("\\P{Cc}{1,99}")).isPresent()) {
            throw new AwsError("InvalidParameter", "Invalid parameter: Subject");
        }
        String body = request.text("Message");
        if (body.getBytes(UTF_8).length > LARGEST_MESSAGE) {
            throw new AwsError("InvalidParameter", "Invalid parameter: Message too long");
        }
        messages.add(new Message(topic, body, attributes(request)));
        return Fields.of("MessageId", UUID.randomUUID().toString());
    }

    private static Map<String, String> attributes(Request request) {
        Map<String, String> attributes = new HashMap<>();
        for (JsonNode entry : request.items("MessageAttributes")) {
            String name = entry.path("Name").asText();
            String value = entry.at("/Value/StringValue").asText();
            if (!name.matches("[\\w-]+(\\.[\\w-]+)*")
                    || name.matches("(?i)(aws|amazon)\\..*")
                    || value.isEmpty()
                    || !entry.at("/Value/DataType").asText().equals("String")
                    || attributes.put(name, value) != null) {
                throw new AwsError("ParameterValueInvalid", "The message attribute '" + name + "' is not valid");
            }
        }
        return Map.copyOf(attributes);
    }
}
