package dev.gracefuldrain.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** A project's {@code Pulumi.yaml}: where its stacks' files are, and the config that they all start from. */
public final class ProjectFile {
    private final Path file;
    private final YamlTree tree;
    private final Map<String, Node> top;

    private ProjectFile(Path file) {
        this.file = file;
        tree = new YamlTree(file.toString());
        top = StackFile.topLevel(file.toString(), StackFile.bytes(file), tree);
    }

    /** Returns the project in this folder or the nearest above it, as Pulumi finds it. */
    public static Optional<ProjectFile> nearest(Path folder) {
        return Stream.iterate(folder.toAbsolutePath().normalize(), Objects::nonNull, Path::getParent)
                .flatMap(each -> Stream.of(each.resolve("Pulumi.yaml"), each.resolve("Pulumi.yml")))
                .filter(Files::isRegularFile)
                .findFirst()
                .map(ProjectFile::new);
    }

    public Path file() {
        return file;
    }

    public String name() {
        return field("name").asText();
    }

    public boolean isOurs() {
        return name().equals(RawConfig.PROJECT);
    }

    public Optional<String> backendUrl() {
        return Optional.ofNullable(field("backend").path("url").textValue());
    }

    /** A stack's file has the same extension as the project's. */
    public Path stackFile(String stack) {
        String extension = file.toString().substring(file.toString().lastIndexOf('.'));
        return file.resolveSibling(".")
                .resolve(field("stackConfigDir").asText(""))
                .resolve("Pulumi." + stack + extension)
                .normalize();
    }

    /** A map under a key is a declaration, which may give a {@code value} or a {@code default}. */
    public ConfigFiles config() {
        Map<String, Node> values = new LinkedHashMap<>();
        Optional.ofNullable(top.get("config"))
                .map(tree::entries)
                .orElse(Map.of())
                .forEach((key, node) -> {
                    if (!(node instanceof MappingNode)) {
                        values.put(key, node);
                        return;
                    }
                    Map<String, Node> declared = tree.entries(node);
                    if (!declared.keySet().stream()
                            .allMatch(word -> word.matches("value|default|type|items|description|secret"))) {
                        throw new ConfigException(file + ": " + key
                                + " is a map, which Pulumi takes here only under `value:`. Indent it under that");
                    }
                    Optional.ofNullable(declared.getOrDefault("value", declared.get("default")))
                            .ifPresent(value -> values.put(key, value));
                });
        return StackFile.config(tree, values, name(), List.of());
    }

    private JsonNode field(String key) {
        Node node = top.get(key);
        return node == null ? MissingNode.getInstance() : tree.json(node, false);
    }
}
