package dev.gracefuldrain.dispatcher;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;

/** The environments that this dispatcher serves, be they one or a fleet. */
final class Settings {
    private static final String INLINE = "DRAIN_SETTINGS";
    private static final String FILE = "DRAIN_SETTINGS_FILE";
    private static final long VERSION = 1;

    private final String scope;
    private final Optional<String> account;
    private final Optional<String> alarmTopic;
    private final Optional<String> outputLogGroup;
    private final List<Environment> environments;
    private final Map<String, AlertRoute> routesByHook;
    private final Map<String, Environment> byHook = new HashMap<>();
    private final Map<String, Environment> byGroup = new HashMap<>();
    private final Map<String, Environment> byBeanstalkName = new HashMap<>();

    Settings(
            String scope,
            Optional<String> account,
            Optional<String> alarmTopic,
            Optional<String> outputLogGroup,
            List<Environment> environments,
            Map<String, AlertRoute> routesByHook) {
        this.routesByHook = Map.copyOf(routesByHook);
        this.scope = scope;
        this.account = account;
        this.alarmTopic = alarmTopic;
        this.outputLogGroup = outputLogGroup;
        this.environments = List.copyOf(environments);
        for (Environment environment : environments) {
            byHook.put(environment.hook(), environment);
            byGroup.put(environment.group(), environment);
            environment.beanstalkEnvironment().ifPresent(name -> byBeanstalkName.put(name, environment));
        }
    }

    /** A fleet's settings are too large for Lambda's variables, so they come as a file. */
    static Settings load(Map<String, String> variables) {
        String inline = variables.get(INLINE);
        String file = variables.get(FILE);
        if (inline == null && file == null) {
            throw new IllegalArgumentException("Neither " + INLINE + " nor " + FILE + " is set: run `pulumi up` again");
        }
        try {
            return parse(JsonNode.parser().parse(inline != null ? inline : Files.readString(Path.of(file))));
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            String place = inline != null ? INLINE : file;
            throw new IllegalArgumentException(place + " cannot be used (" + e + "): run `pulumi up` again", e);
        }
    }

    String scope() {
        return scope;
    }

    Optional<String> account() {
        return account;
    }

    Optional<String> alarmTopic() {
        return alarmTopic;
    }

    AlertRoute routeOf(Environment environment) {
        return routesByHook.getOrDefault(environment.hook(), AlertRoute.NONE);
    }

    Optional<String> outputLogGroup() {
        return outputLogGroup;
    }

    List<Environment> environments() {
        return environments;
    }

    Optional<Environment> withHook(String hook) {
        return Optional.ofNullable(byHook.get(hook));
    }

    Optional<Environment> deployedTo(String group) {
        return Optional.ofNullable(byGroup.get(group));
    }

    /** A rebuild changes a Beanstalk group's name, but not its tag. */
    Optional<Environment> owning(Group group) {
        return deployedTo(group.name()).or(() -> group.beanstalkEnvironment().map(byBeanstalkName::get));
    }

    private static Settings parse(JsonNode root) {
        long version = number(root, "version");
        if (version != VERSION) {
            throw new IllegalArgumentException("version is " + version + ", and this dispatcher reads " + VERSION);
        }
        List<JsonNode> entries = root.field("environments")
                .filter(JsonNode::isArray)
                .map(JsonNode::asArray)
                .orElseThrow(() -> missing("environments", "a list"));
        Map<String, AlertRoute> routes = new HashMap<>();
        entries.forEach(entry -> routes.put(text(entry, "hook"), route(root, entry)));
        return new Settings(
                text(root, "scope"),
                Json.text(root, "account"),
                Json.text(root, "alarmTopic"),
                Json.text(root, "outputLogGroup"),
                entries.stream().map(Settings::environment).toList(),
                routes);
    }

    private static AlertRoute route(JsonNode root, JsonNode entry) {
        Map<String, String> attributes = new HashMap<>();
        entry.field("alarmAttributes")
                .filter(JsonNode::isObject)
                .ifPresent(tags -> tags.asObject().keySet().forEach(name -> attributes.put(name, text(tags, name))));
        Json.text(root, "stack").ifPresent(stack -> attributes.put("stack", stack));
        return new AlertRoute(Json.text(entry, "alarmTopic"), attributes);
    }

    private static Environment environment(JsonNode entry) {
        return new Environment(
                text(entry, "key"),
                text(entry, "hook"),
                text(entry, "document"),
                text(entry, "group"),
                Json.text(entry, "beanstalkEnvironment"),
                Duration.ofSeconds(number(entry, "timeoutSeconds")),
                Duration.ofSeconds(number(entry, "graceSeconds")),
                Duration.ofSeconds(number(entry, "heartbeatTimeoutSeconds")),
                text(entry, "result"),
                flag(entry, "spot"),
                flag(entry, "repair"),
                entry.field("scriptLogs").isEmpty() || flag(entry, "scriptLogs"));
    }

    private static String text(JsonNode node, String name) {
        return Json.text(node, name).orElseThrow(() -> missing(name, "a string"));
    }

    private static long number(JsonNode node, String name) {
        return node.field(name)
                .filter(JsonNode::isNumber)
                .map(value -> Long.valueOf(value.asNumber()))
                .orElseThrow(() -> missing(name, "a whole number"));
    }

    private static boolean flag(JsonNode node, String name) {
        return node.field(name)
                .filter(JsonNode::isBoolean)
                .map(JsonNode::asBoolean)
                .orElseThrow(() -> missing(name, "true or false"));
    }

    private static IllegalArgumentException missing(String name, String kind) {
        return new IllegalArgumentException(name + " must be " + kind);
    }
}
