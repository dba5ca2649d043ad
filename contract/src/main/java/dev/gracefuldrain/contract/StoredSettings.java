package dev.gracefuldrain.contract;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The settings that a dispatcher is deployed with. The program writes them, and the dispatcher and the commands read them.
 * JSON is given as plain maps, lists, text, numbers and booleans, since each of those has its own library.
 *
 * @param account absent, like the project and the stack, where an earlier release wrote them
 */
public record StoredSettings(
        String scope,
        Optional<String> account,
        Optional<String> project,
        Optional<String> stack,
        Optional<String> alarmTopic,
        Optional<String> outputLogGroup,
        List<ServedEnvironment> environments) {
    /** The function's variable that holds them. */
    public static final String VARIABLE = "DRAIN_SETTINGS";

    /** A fleet's settings are too large for that, so they are a file in a layer, which this variable names. */
    public static final String FILE_VARIABLE = "DRAIN_SETTINGS_FILE";

    public static final String PATH_IN_LAYER = "graceful-drain/settings.json";

    /** Fields may be added under one version. It goes up only when an older reader would misread the settings. */
    private static final long VERSION = 1;

    /** Throws an {@link IllegalArgumentException} that names the first field which is missing or wrong. */
    public static StoredSettings fromJson(Map<?, ?> json) {
        JsonFields fields = new JsonFields(json);
        if (fields.number("version") != VERSION) {
            throw new IllegalArgumentException(
                    "version is " + fields.number("version") + ", and this release reads " + VERSION);
        }
        return new StoredSettings(
                fields.text("scope"),
                fields.optional("account", String.class),
                fields.optional("project", String.class),
                fields.optional("stack", String.class),
                fields.optional("alarmTopic", String.class),
                fields.optional("outputLogGroup", String.class),
                fields.list("environments", Map.class).stream()
                        .map(ServedEnvironment::fromJson)
                        .toList());
    }

    public static boolean areFromALaterRelease(Map<?, ?> json) {
        return json.get("version") instanceof Number version && version.longValue() > VERSION;
    }

    public Map<String, Object> toJson() {
        Map<String, Object> json = new TreeMap<>(Map.of(
                "version", VERSION,
                "scope", scope,
                "environments",
                        environments.stream().map(ServedEnvironment::toJson).toList()));
        account.ifPresent(id -> json.put("account", id));
        project.ifPresent(name -> json.put("project", name));
        stack.ifPresent(name -> json.put("stack", name));
        alarmTopic.ifPresent(arn -> json.put("alarmTopic", arn));
        outputLogGroup.ifPresent(name -> json.put("outputLogGroup", name));
        return json;
    }
}
