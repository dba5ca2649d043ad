package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Two stacks as {@code render} of version 0.1.0 listed them, without their alarms, queues and code, and with each script
 * cut off after its plan. Stack {@code old} has Old.Jobs and old-watched, which is only observed, on plain groups. Stack
 * {@code older} shares a dispatcher between the Beanstalk environments old-shop and old-admin, which is only observed.
 */
final class ReleasedStacks {
    private ReleasedStacks() {}

    /** No function of these is ever run, so any file serves as its code. */
    static DeployedStack both() throws IOException {
        List<ExistingGroup> groups = List.of(
                new ExistingGroup("old-jobs", Map.of()),
                new ExistingGroup("old-watched", Map.of()),
                ExistingGroup.beanstalk("old-shop", 0),
                ExistingGroup.beanstalk("old-admin", 0));
        MadeUpAccount account = new MadeUpAccount(Operated.REGION, groups);
        List<RegisteredResource> resources = new ArrayList<>();
        for (JsonNode listed : Stacks.json(
                Resources.toString(Resources.getResource(ReleasedStacks.class, "deployed-by-0.1.0.json"), UTF_8))) {
            String type = listed.path("type").asText();
            ObjectNode inputs = (ObjectNode) listed.path("inputs");
            if (type.endsWith(":Function")) {
                inputs.putObject("code").put("path", "pom.xml");
            }
            resources.add(new RegisteredResource(
                    type, listed.path("name").asText(), inputs, account.outputs(type, inputs), "", List.of()));
        }
        return new DeployedStack(Operated.REGION, groups, resources, MissingNode.getInstance(), List.of());
    }
}
