package dev.gracefuldrain.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.spec.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** YAML nodes to JSON by Pulumi's rules, which are not YAML 1.1's: {@code off}, {@code yes} and {@code 1:30} stay text. */
final class YamlTree {
    static final String SECURE = "secure";

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final int MOST_VALUES = 200_000;
    private static final int MOST_CHARACTERS = 8 << 20;
    private static final int DEEPEST = 50;

    private static final Pattern NUMBER_OR_DATE = Pattern.compile(
            "[-+]?(0[xX][\\p{XDigit}_]+|0[oO][0-7_]+|0[bB][01_]+|(\\d[\\d_]*+\\.?[\\d_]*+|\\.\\d+)([eE][-+]?\\d{1,2})?)"
                    + "|\\d{4}-\\d\\d?-\\d\\d?([Tt ]\\d\\d?:.*)?");
    private static final Pattern KEPT_AS_WRITTEN =
            Pattern.compile("0|-?[1-9]\\d{0,17}|-?(0|[1-9]\\d{0,7})\\.\\d{0,5}[1-9]");

    private final String file;
    private final Set<String> problems = new LinkedHashSet<>();
    private int values;
    private int characters;

    YamlTree(String file) {
        this.file = file;
    }

    /** A mapping's entries, with {@code <<} merged in. */
    Map<String, Node> entries(Node node) {
        return entries(node, false, 0);
    }

    /** With {@code ours}, a value that Pulumi would rewrite is a problem. */
    JsonNode json(Node node, boolean ours) {
        return json(node, ours, 0);
    }

    /** Like {@link #json} for a map of ours, but each problem within an entry goes to the consumer, with its key. */
    JsonNode jsonByEntry(Node node, BiConsumer<String, String> entryProblems) {
        if (!(node instanceof MappingNode)) {
            return json(node, true);
        }
        Map<String, Node> entries = entries(node, true, 0);
        if (entries.keySet().equals(Set.of(SECURE))) {
            return json(node, true);
        }
        Set<String> outside = new LinkedHashSet<>(problems);
        ObjectNode map = NODES.objectNode();
        entries.forEach((key, value) -> {
            problems.clear();
            map.set(key, json(value, true, 1));
            problems.forEach(problem -> entryProblems.accept(key, problem));
        });
        problems.clear();
        problems.addAll(outside);
        return map;
    }

    /** Throws if there is a problem outside the entries, and then lists theirs too. */
    void throwProblems(Collection<String> inEntries) {
        if (!problems.isEmpty()) {
            problems.addAll(inEntries);
            throw new ConfigException(problems);
        }
    }

    private JsonNode json(Node node, boolean ours, int depth) {
        spend(node, depth);
        if (node instanceof ScalarNode scalar) {
            return scalar.getTag().equals(Tag.NULL) ? NODES.nullNode() : NODES.textNode(text(scalar, ours));
        }
        if (node instanceof SequenceNode sequence) {
            ArrayNode list = NODES.arrayNode();
            sequence.getValue().forEach(item -> list.add(json(item, ours, depth + 1)));
            return list;
        }
        ObjectNode map = NODES.objectNode();
        Map<String, Node> entries = entries(node, ours, depth);
        if (entries.keySet().equals(Set.of(SECURE))) {
            return map.put(SECURE, "");
        }
        entries.forEach((key, value) -> map.set(key, json(value, ours, depth + 1)));
        return map;
    }

    private Map<String, Node> entries(Node node, boolean ours, int depth) {
        Map<String, Node> entries = new LinkedHashMap<>();
        if (!(node instanceof MappingNode mapping)) {
            if (!node.getTag().equals(Tag.NULL)) {
                throw new ConfigException(
                        at(node) + "expected `key: value` lines here. Is a colon or its space missing?");
            }
            return entries;
        }
        Map<String, Node> merged = new LinkedHashMap<>();
        for (NodeTuple entry : mapping.getValue()) {
            spend(entry.getKeyNode(), depth);
            if (entry.getKeyNode().getTag().equals(Tag.MERGE)) {
                Node from = entry.getValueNode();
                for (Node source : from instanceof SequenceNode list ? list.getValue() : List.of(from)) {
                    spend(source, depth);
                    entries(source, ours, depth + 1).forEach(merged::putIfAbsent);
                }
            } else if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                problems.add(at(entry.getKeyNode()) + "a key must be plain text: quote a value that starts with {");
            } else if (entries.put(text(key, ours), entry.getValueNode()) != null) {
                problems.add(at(key) + Text.show(key.getValue()) + " is given twice: remove one, or merge them");
            }
        }
        merged.forEach(entries::putIfAbsent);
        return entries;
    }

    private String text(ScalarNode scalar, boolean ours) {
        String text = scalar.getValue();
        if (!ours || !scalar.isPlain()) {
            return text;
        }
        if (NUMBER_OR_DATE.matcher(text).matches()
                && !KEPT_AS_WRITTEN.matcher(text).matches()) {
            problems.add(at(scalar) + "Pulumi would read " + Text.show(text)
                    + " as a number or a date, and change how it is written: put it in quotes");
        }
        return switch (text) {
            case "True", "TRUE" -> "true";
            case "False", "FALSE" -> "false";
            default -> text;
        };
    }

    /** Counts a node against the limits, since anchors can make a small file expand without end. */
    private void spend(Node node, int depth) {
        characters += node instanceof ScalarNode scalar ? scalar.getValue().length() : 0;
        if (++values > MOST_VALUES || characters > MOST_CHARACTERS || depth > DEEPEST) {
            throw new ConfigException(
                    at(node) + "with its anchors expanded, the config passes 200,000 values, 8 MiB or 50 levels:"
                            + " use defaults in place of nested anchors");
        }
    }

    private String at(Node node) {
        return file + ", line " + (node.getStartMark().getLine() + 1) + ": ";
    }
}
