package dev.gracefuldrain.provider;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Key;
import dev.gracefuldrain.config.Keys;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.Shape;
import dev.gracefuldrain.config.Shape.Block;
import dev.gracefuldrain.config.Suggestion;
import java.util.List;
import java.util.stream.Stream;

/** The package's components. They have the Java classes' type tokens, so a program can change its language. */
enum ComponentType {
    COMPONENT("GracefulDrainComponent", "Lets one group's instances finish their work before they are terminated."),
    FLEET("GracefulDrainFleet", "Drains many environments, which share their alarms, code and instance policies.");

    private static final List<Key> OWN_OUTPUTS = List.of(
            always("mode", "enforce or observe."),
            always("group", "The Auto Scaling group's name."),
            text("hook", "The lifecycle hook's name, unless the mode is observe."),
            always("document", "The name of the SSM document that holds the drain script."),
            text("quietDocument", "With allowQuiet: the name of the SSM document that quiets and resumes."),
            always("function", "The dispatcher's name."),
            always("role", "The name of the dispatcher's role."),
            always("rule", "The EventBridge rule's name."),
            always("logGroup", "The dispatcher's log group."),
            text("instanceRole", "The role that attachPolicyToRole names."),
            text("instancePolicy", "Without attachPolicyToRole: the policy that the instances need, as JSON."));
    private static final List<Key> SHARED_OUTPUTS = List.of(
            text("alarmTopic", "The ARN of the topic that alarms go to."),
            text("deadLetterQueue", "The URL of the queue for events that could not be handled."),
            text("scriptLogGroup", "The log group for the drain scripts' output."));
    private static final String AFTER_REMOVAL =
            "The shell line to run once a Beanstalk environment has been removed. Export it, and Pulumi shows it then.";

    final String className;
    final String meaning;

    ComponentType(String className, String meaning) {
        this.className = className;
        this.meaning = meaning;
    }

    static ComponentType of(String token) {
        return Stream.of(values())
                .filter(type -> type.token().equals(token))
                .findFirst()
                .orElseThrow(() -> new ConfigException(token + " is not in this package: "
                        + Suggestion.forWord(
                                token,
                                Stream.of(values()).map(ComponentType::token).toList())));
    }

    static String token(String typeName) {
        return RawConfig.PROJECT + ":index:" + typeName;
    }

    String token() {
        return token(className);
    }

    /** A fleet takes the stack's keys. A component takes an entry's, and those that hold for every resource. */
    Block inputs() {
        Stream<Key> keys = this == FLEET
                ? Keys.STACK.keys().stream()
                : Stream.concat(
                        Keys.ENVIRONMENT.keys().stream()
                                .filter(key -> Keys.COMMON.key(key.name()).isEmpty()),
                        Keys.COMMON.keys().stream());
        return new Block(className + "Args", keys.toList());
    }

    /** A component has none of these while it is off or skipped. */
    Block outputs() {
        Stream<Key> own = this == FLEET
                ? Stream.of(
                        new Key(
                                "environments",
                                new Shape.MapOf(new Block("DeployedEnvironment", OWN_OUTPUTS)),
                                true,
                                "What is deployed, by key."),
                        new Key("skipped", new Shape.ListOf(Shape.TEXT), true, "The keys whose groups were missing."),
                        new Key("runAfterRemoval", new Shape.MapOf(Shape.TEXT), true, AFTER_REMOVAL),
                        text("dashboard", "The dashboard's name."))
                : Stream.concat(
                        OWN_OUTPUTS.stream().map(key -> text(key.name(), key.meaning())),
                        Stream.of(text("runAfterRemoval", AFTER_REMOVAL)));
        return new Block(className, Stream.concat(own, SHARED_OUTPUTS.stream()).toList());
    }

    private static Key always(String name, String meaning) {
        return new Key(name, Shape.TEXT, true, meaning);
    }

    private static Key text(String name, String meaning) {
        return new Key(name, Shape.TEXT, false, meaning);
    }
}
