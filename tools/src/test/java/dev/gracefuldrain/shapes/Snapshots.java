package dev.gracefuldrain.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.Stacks;
import java.nio.file.Path;
import java.util.Map;

/** With {@code -Ddrain.record=true}, saves what a set-up's instance shows, for the tests of plans in {@code scripts/tests}. */
final class Snapshots {
    private static final Path TESTS = Engine.CHECKOUT.resolve("scripts/tests");

    private Snapshots() {}

    static void record(Host host, String name, String steps) {
        if (!Boolean.getBoolean("drain.record")) {
            return;
        }
        Command script = host.scene.command(Host.spec("steps: [" + steps + "]"), Map.of());
        String json = host.scene
                .machine
                .run(host.scene.withPrelude(script, TextFiles.read(TESTS.resolve("recording.py")) + "\nrecord()\n"))
                .orThrow()
                .replace(host.scene.machine.folder().toString(), "/srv")
                .replace(Engine.CHECKOUT.toString(), "/src");
        ObjectNode saved = ((ObjectNode) Stacks.json("{}")).put("name", name);
        host.records.pids("workers").forEach(saved.putArray("workers")::add);
        host.records.pids("bystanders").forEach(saved.putArray("bystanders")::add);
        saved.setAll((ObjectNode) Stacks.json(json));
        String file = Hashing.sha256().hashString(name, UTF_8).toString().substring(0, 10) + ".json";
        TextFiles.write(TESTS.resolve("snapshots").resolve(file), saved + "\n");
    }
}
