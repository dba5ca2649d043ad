package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.Wire;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The engine's tests pass only if the account refuses nothing, which means little unless it can refuse. */
class CloudTest {
    private final Cloud cloud = new Cloud("eu-west-1");

    @Test
    void refusesANameThatIsTaken() {
        cloud.addRole("workers");
        cloud.create(thing(Kind.RULE, Map.of("name", "drain")));

        assertThatThrownBy(() -> cloud.create(thing(Kind.RULE, Map.of("name", "drain"))))
                .hasMessage("RULE drain already exists");
        assertThatThrownBy(() -> cloud.create(thing(Kind.ROLE, Map.of("name", "workers"))))
                .hasMessage("ROLE workers already exists");
    }

    @Test
    void refusesAReferenceToNothing() {
        assertThatThrownBy(() -> cloud.create(hookOn("gone"))).hasMessageContaining("\"gone\", which does not exist");
    }

    @Test
    void refusesToDeleteARuleThatHasATarget() {
        Thing rule = thing(Kind.RULE, Map.of("name", "drain"));
        cloud.create(rule);
        cloud.create(thing(Kind.TARGET, Map.of("rule", "drain", "targetId", "dispatcher")));

        assertThatThrownBy(() -> cloud.delete(rule)).hasMessageContaining("while it has TARGET");
    }

    @Test
    void leavesAHookOnItsFirstGroupWhenAnUpdateNamesAnother() {
        cloud.addGroup(new ExistingGroup("first", Map.of()));
        cloud.addGroup(new ExistingGroup("second", Map.of()));
        cloud.create(hookOn("first"));

        cloud.update(hookOn("second"));

        assertThat(cloud.all(Kind.HOOK)).map(Thing::name).containsExactly("first drain", "second drain");
        assertThat(new Serving(cloud.managed()).unservedHooks()).hasSize(2);
    }

    private static Thing hookOn(String group) {
        return thing(Kind.HOOK, Map.of("name", "drain", "autoscalingGroupName", group));
    }

    private static Thing thing(Kind kind, Map<String, String> fields) {
        return new Thing(kind, "urn:pulumi:test::" + kind, Wire.struct(new ObjectMapper().valueToTree(fields)));
    }
}
