package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.testing.Instances;
import java.util.List;

/** A rehearsal by a command line of its own. */
final class Rehearsed {
    /** The sample's environment that needs no program to be installed. */
    static final List<String> ARGUMENTS = List.of("rehearse", "--env", "indexer", "--strict", "--json");

    private Rehearsed() {}

    static void requireNamespaces() {
        Instances.start(InstanceOptions.defaults()).close();
    }

    static void assertDrained(Run rehearsal) {
        JsonNode environments = rehearsal.succeeded().json().path("environments");

        assertThat(environments).hasSize(1);
        assertThat(environments.at("/0/verdict").asText()).isEqualToIgnoringCase("passed");
        assertThat(environments.at("/0/outcomes")).map(JsonNode::asText).containsExactly("drained");
    }
}
