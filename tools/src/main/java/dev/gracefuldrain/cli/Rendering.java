package dev.gracefuldrain.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.codegen.LibraryDocument;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.operations.deployed.DocumentPlan;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.function.Uncheck;

/** The files of {@code render}, taken from what the program registered. */
final class Rendering {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The folder of the script's source. No environment's key can begin as it does. */
    static final String SOURCE = "@source/";

    private final DeployedStack stack;
    private final Map<String, String> scripts = new HashMap<>();

    /** Each distinct text is formatted once, since a fleet shares its documents and policies. */
    private final Map<String, String> formatted = new HashMap<>();

    private final Map<String, JsonNode> inputsByTypeAndName = new HashMap<>();

    Rendering(DeployedStack stack) {
        this.stack = stack;
        for (RegisteredResource resource : stack.resources()) {
            // An inline policy is known by its role.
            JsonNode name = resource.inputs().path(resource.type().endsWith(":RolePolicy") ? "role" : "name");
            inputsByTypeAndName.put(resource.type().replaceFirst(".*:", "") + " " + name.asText(), resource.inputs());
        }
    }

    /** Each file's text, by its path. */
    Map<String, String> files(List<Environment> environments) {
        Map<String, String> files = new TreeMap<>();
        List<ScriptProgram> programs = List.of(ScriptProgram.TERMINATE, ScriptProgram.STAY);
        programs.forEach(program -> program.sources().forEach((path, text) -> files.put(SOURCE + path, text)));
        files.put(SOURCE + "verify.py", ScriptProgram.file("drain/boot/verify.py"));
        for (Environment environment : environments) {
            String folder = environment.key() + "/";
            JsonNode names = stack.outputs().path("environments").path(environment.key());
            files.put(folder + "document.json", input("Document", names.path("document"), "content"));
            files.put(folder + "drain.sh", script(names.path("document")));
            if (DrainDocument.needsLibrary(script(names.path("document")))) {
                files.put(folder + "program-document.json", format(LibraryDocument.text()));
            }
            if (names.has("quietDocument")) {
                files.put(folder + "quiet.sh", script(names.path("quietDocument")));
                files.put(folder + "quiet-document.json", input("Document", names.path("quietDocument"), "content"));
                files.put(folder + "quiet-program-document.json", format(LibraryDocument.text()));
            }
            files.put(folder + "event-pattern.json", input("EventRule", names.path("rule"), "eventPattern"));
            files.put(folder + "dispatcher-policy.json", input("RolePolicy", names.path("role"), "policy"));
            files.put(
                    folder + "instance-policy.json",
                    names.has("instanceRole")
                            ? input("RolePolicy", names.path("instanceRole"), "policy")
                            : format(names.path("instancePolicy").asText()));
        }
        for (RegisteredResource policy : stack.ofType("aws:iam/policy:Policy")) {
            files.put(
                    policy.inputs().path("name").asText() + ".json",
                    format(policy.inputs().path("policy").asText()));
        }
        ArrayNode resources = JSON.createArrayNode();
        stack.resources()
                .forEach(r -> resources
                        .addObject()
                        .put("type", r.type())
                        .put("name", r.name())
                        .set("inputs", r.inputs()));
        files.put("resources.json", resources.toPrettyString() + "\n");
        return files;
    }

    private String script(JsonNode document) {
        return scripts.computeIfAbsent(
                input("Document", document, "content"),
                json -> DocumentPlan.script(Uncheck.get(() -> JSON.readTree(json))));
    }

    private String input(String type, JsonNode name, String field) {
        return format(inputsByTypeAndName
                .getOrDefault(type + " " + name.asText(), JSON.missingNode())
                .required(field)
                .asText());
    }

    private String format(String json) {
        return formatted.computeIfAbsent(
                json, text -> Uncheck.get(() -> JSON.readTree(text)).toPrettyString() + "\n");
    }
}
