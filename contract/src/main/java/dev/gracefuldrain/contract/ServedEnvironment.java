package dev.gracefuldrain.contract;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One environment in a dispatcher's {@link StoredSettings}.
 *
 * @param libraryDocument is sent with each drain, where the document has no room for the whole program
 * @param group the group that Pulumi deployed to; Beanstalk may since have replaced it
 * @param mode {@code enforce} or {@code observe}; absent where the first release wrote it
 * @param grace how long the script may run past its deadline
 * @param result how an action is completed: CONTINUE or ABANDON
 * @param repair whether the hook is attached to the Beanstalk environment's other groups
 * @param alarmTopic its own topic, which takes the place of the stack's
 */
public record ServedEnvironment(
        String key,
        String hook,
        String document,
        Optional<String> libraryDocument,
        String group,
        Optional<String> beanstalkEnvironment,
        Optional<String> mode,
        Duration timeout,
        Duration grace,
        Duration heartbeatTimeout,
        String result,
        boolean spot,
        boolean repair,
        boolean scriptLogs,
        boolean allowQuiet,
        List<String> accept,
        Optional<String> alarmTopic,
        Map<String, String> alarmAttributes) {

    static ServedEnvironment fromJson(Map<?, ?> json) {
        JsonFields fields = new JsonFields(json);
        return new ServedEnvironment(
                fields.text("key"),
                fields.text("hook"),
                fields.text("document"),
                fields.optional("libraryDocument", String.class),
                fields.text("group"),
                fields.optional("beanstalkEnvironment", String.class),
                fields.optional("mode", String.class),
                Duration.ofSeconds(fields.number("timeoutSeconds")),
                Duration.ofSeconds(fields.number("graceSeconds")),
                Duration.ofSeconds(fields.number("heartbeatTimeoutSeconds")),
                fields.text("result"),
                fields.flag("spot"),
                fields.flag("repair"),
                fields.optional("scriptLogs", Boolean.class).orElse(true),
                fields.optional("allowQuiet", Boolean.class).orElse(false),
                json.containsKey("accept") ? fields.list("accept", String.class) : List.of(),
                fields.optional("alarmTopic", String.class),
                fields.texts("alarmAttributes"));
    }

    /** What is empty or off is left out, since a function's variables hold only 4 KB. */
    public Map<String, Object> toJson() {
        Map<String, Object> json = new TreeMap<>();
        json.put("key", key);
        json.put("hook", hook);
        json.put("document", document);
        libraryDocument.ifPresent(name -> json.put("libraryDocument", name));
        json.put("group", group);
        beanstalkEnvironment.ifPresent(name -> json.put("beanstalkEnvironment", name));
        mode.ifPresent(word -> json.put("mode", word));
        json.put("timeoutSeconds", timeout.toSeconds());
        json.put("graceSeconds", grace.toSeconds());
        json.put("heartbeatTimeoutSeconds", heartbeatTimeout.toSeconds());
        json.put("result", result);
        json.put("spot", spot);
        json.put("repair", repair);
        json.put("scriptLogs", scriptLogs);
        if (allowQuiet) {
            json.put("allowQuiet", true);
        }
        if (!accept.isEmpty()) {
            json.put("accept", accept);
        }
        alarmTopic.ifPresent(arn -> json.put("alarmTopic", arn));
        if (!alarmAttributes.isEmpty()) {
            json.put("alarmAttributes", alarmAttributes);
        }
        return json;
    }
}
