package dev.gracefuldrain.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.io.Resources;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads {@code Pulumi.STACK.yaml} into what the Pulumi CLI would hand the program. */
public final class StackFile {
    private static final int LARGEST_BYTES = 1 << 20;
    private static final int DEEPEST = 50;

    private StackFile() {}

    public static RawConfig read(Path file) {
        return load(file).strict();
    }

    /** Like {@link #read}, but it keeps the mistakes in an entry's YAML for the caller to judge. */
    public static ConfigFiles load(Path file) {
        return load(file.toString(), bytes(file));
    }

    /** The project's own {@code Pulumi.dev.yaml}, as it was built. */
    public static RawConfig sample() {
        try {
            return parse(
                    "the sample", Resources.toByteArray(Resources.getResource(StackFile.class, "Pulumi.dev.yaml")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The name stands for the file in messages. */
    public static RawConfig parse(String name, byte[] content) {
        return load(name, content).strict();
    }

    static byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(LARGEST_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new ConfigException(file + " does not exist: name a stack with --stack, or a file with --config");
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be read (" + e.getMessage() + "): name a readable stack file");
        }
    }

    static Map<String, Node> topLevel(String name, byte[] content, YamlTree tree) {
        if (content.length > LARGEST_BYTES) {
            throw new ConfigException(name + " is larger than 1 MiB: move repeated keys to defaults, or use discover");
        }
        Node root = compose(name, content);
        return root == null ? Map.of() : tree.entries(root);
    }

    /** Keeps our keys and the AWS provider's. A key with no namespace is in the project's. */
    static ConfigFiles config(YamlTree tree, Map<String, Node> keys, String project, List<String> escEnvironments) {
        Map<String, String> values = new HashMap<>();
        Set<String> secretKeys = new HashSet<>();
        ImmutableListMultimap.Builder<String, String> entryMistakes = ImmutableListMultimap.builder();
        keys.forEach((written, node) -> {
            String key = written.contains(":") ? written.replaceFirst(":config:", ":") : project + ":" + written;
            if (key.startsWith(RawConfig.PROJECT + ":") || key.startsWith("aws:")) {
                JsonNode value = key.equals(RawConfig.ENVIRONMENTS)
                        ? tree.jsonByEntry(node, entryMistakes::put)
                        : tree.json(node, key.startsWith(RawConfig.PROJECT));
                values.put(key, value.isContainerNode() ? value.toString() : value.asText(""));
                if (value.findValue(YamlTree.SECURE) != null) {
                    secretKeys.add(key);
                }
            }
        });
        tree.throwProblems(entryMistakes.build().values());
        return new ConfigFiles(new RawConfig(values, secretKeys), entryMistakes.build(), escEnvironments);
    }

    /** A file with no config is no error, since config can also come from the project file or an ESC environment. */
    private static ConfigFiles load(String name, byte[] content) {
        YamlTree tree = new YamlTree(name);
        Map<String, Node> top = topLevel(name, content, tree);
        return config(
                tree,
                Optional.ofNullable(top.get("config")).map(tree::entries).orElse(Map.of()),
                RawConfig.PROJECT,
                Optional.ofNullable(top.get("environment"))
                        .map(node -> escEnvironments(tree.json(node, false)))
                        .orElse(List.of()));
    }

    /** The block is a list of names, or an environment of its own with {@code imports} and {@code values}. */
    private static List<String> escEnvironments(JsonNode block) {
        List<String> names = new ArrayList<>();
        (block.isObject() ? block.path("imports") : block)
                .forEach(item -> names.add(item.isObject() ? Iterators.getNext(item.fieldNames(), "") : item.asText()));
        if (block.has("values")) {
            names.add("(inline)");
        }
        return names;
    }

    private static @Nullable Node compose(String name, byte[] content) {
        LoaderOptions options = new LoaderOptions();
        // A fleet may use one anchor a thousand times. YamlTree bounds what they expand to.
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setNestingDepthLimit(DEEPEST);
        try {
            return new Yaml(options).compose(new UnicodeReader(new ByteArrayInputStream(content)));
        } catch (MarkedYAMLException e) {
            // The full message quotes the line, which may hold a secret.
            Mark at = e.getProblemMark();
            throw new ConfigException(name + ", line " + (at.getLine() + 1) + ", column " + (at.getColumn() + 1) + ": "
                    + e.getProblem() + ". " + likelyFix(content));
        } catch (YAMLException e) {
            throw new ConfigException(name + " cannot be read as YAML (" + e.getMessage()
                    + "): save it as UTF-8, nested at most " + DEEPEST + " deep");
        }
    }

    /** Text that was copied from a web page can have no-break spaces, which nobody can see. */
    private static String likelyFix(byte[] content) {
        List<String> lines = new String(content, UTF_8).lines().toList();
        int line = Iterables.indexOf(
                lines, text -> text.contains(":\u00a0") || text.stripLeading().startsWith("\u00a0"));
        return line < 0
                ? "Indent with spaces, and quote text that holds `: ` or starts with a symbol"
                : "Line " + (line + 1) + " has a no-break space: type a plain space there";
    }
}
