package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.spec.Text;

/** An instance's id on the command line. */
final class InstanceId {
    private InstanceId() {}

    static void check(String id) {
        if (!id.matches("i-([0-9a-f]{8}|[0-9a-f]{17})")) {
            throw new ConfigException(
                    "INSTANCE: " + Text.show(id) + " is not an instance's id: write it like i-0123456789abcdef0");
        }
    }
}
