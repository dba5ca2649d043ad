package dev.gracefuldrain.operations.deployed;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.contract.ServedEnvironment;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.GroupIndex;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Text;
import dev.gracefuldrain.spec.Timing;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An environment as AWS shows it. What is deployed is written as an entry of the config and read by the config's own
 * reader, so that it meets the same rules.
 *
 * @param keys the entry's keys, but for {@code steps} and {@code mode}
 * @param mode empty where nothing that was read shows it
 */
record DeployedEnvironment(Layout layout, String key, String hook, ObjectNode keys, Optional<String> mode) {
    /** The settings give the time limit of the after lines, and the config takes that only with a line. */
    private static final String UNREAD_LINE = ": a line that was not read";

    /** A hook alone does not show the timeout, and a short guess would hide the commands of a long drain. */
    private static final String UNREAD_TIMEOUT = "47h";

    /** Reads one of the environments in a dispatcher's settings. */
    static DeployedEnvironment servedBy(Layout layout, ServedEnvironment served) {
        String hook = served.hook();
        if (!Layout.stackPrefixOf(hook).equals(Optional.of(layout.stackPrefix()))) {
            throw new ConfigException("hook: " + Text.show(hook) + " is not a hook of this stack");
        }
        ObjectNode keys = JsonNodeFactory.instance
                .objectNode()
                .put(
                        served.beanstalkEnvironment().isPresent() ? "beanstalkEnvironment" : "autoScalingGroup",
                        served.beanstalkEnvironment().orElse(served.group()))
                .put("timeout", served.timeout().toSeconds() + "s")
                .put("heartbeatTimeout", served.heartbeatTimeout().toSeconds() + "s")
                .put("lifecycleActionResult", served.result())
                .put("drainOnSpotInterruption", served.spot())
                .put("scriptLogs", served.scriptLogs())
                .put("allowQuiet", served.allowQuiet());
        served.accept().forEach(keys.putArray("accept")::add);
        long afterSeconds = served.grace().minus(Timing.LAST_CALL).toSeconds();
        if (afterSeconds > 0) {
            keys.put("after", UNREAD_LINE).put("afterTimeout", afterSeconds + "s");
        }
        return new DeployedEnvironment(layout, served.key(), hook, keys, mode(served));
    }

    /** For a hook of ours that no dispatcher was seen to serve. It still holds instances, and they can be released. */
    static DeployedEnvironment ofHook(String stackPrefix, String hook, String group) {
        Layout layout = Layout.ofScope(stackPrefix + "_" + StackConfig.FLEET, Placement.PER_ENVIRONMENT)
                .orElseThrow();
        ObjectNode keys = JsonNodeFactory.instance
                .objectNode()
                .put("autoScalingGroup", group)
                .put("timeout", UNREAD_TIMEOUT);
        return new DeployedEnvironment(
                layout, hook.substring(layout.hookPrefix().length()), hook, keys, Optional.of("enforce"));
    }

    /** Version 0.1.0 did not record the mode. Its dispatcher repairs hooks and drains for spot only with a hook. */
    private static Optional<String> mode(ServedEnvironment served) {
        return served.mode()
                .or(() -> served.repair() || served.spot()
                        ? Optional.of("enforce")
                        : served.beanstalkEnvironment().map(name -> "observe"));
    }

    /** Throws a {@link ConfigException} if the config could not have given these values. */
    Entry entry(GroupIndex groups) {
        Environment read = asConfig(keys.deepCopy().put("mode", mode.orElse("enforce")));
        GroupRef ref = read.existing().orElseThrow();
        Optional<String> id =
                Optional.of(hook.substring(layout.hookPrefix().length())).filter(slug -> !slug.equals(key));
        return new Entry(
                key,
                new Environment(key, id, read.existing(), Optional.empty(), read.settings()),
                layout,
                ref,
                groups.answeringTo(ref),
                mode.isPresent() ? Entry.Source.AWS : Entry.Source.AWS_WITHOUT_MODE);
    }

    /** A program may give a component any name, so the entry is read under a key that the config allows. */
    static Environment asConfig(ObjectNode entry) {
        String environments =
                JsonNodeFactory.instance.objectNode().set("deployed", entry).toString();
        return StackConfig.parse(new RawConfig(Map.of(RawConfig.ENVIRONMENTS, environments), Set.of()))
                .environments()
                .get(0);
    }
}
