package dev.gracefuldrain.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The config blocks of docs/recipes.md, read as a stack file's would be. */
final class Recipes {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^## ([^\n]+)$(?:(?!^## ).)*?^```yaml\n(.*?)^```");

    private Recipes() {}

    static DrainSpec under(String heading) {
        String stack = "config:\n  graceful-drain:environments:\n    recipe:\n"
                + requireNonNull(blocks().get(heading), heading).indent(6);
        return StackConfig.parse(StackFile.parse(heading, stack.getBytes(UTF_8)))
                .environments()
                .get(0)
                .spec();
    }

    static Map<String, String> blocks() {
        Map<String, String> blocks = new LinkedHashMap<>();
        BLOCK.matcher(TextFiles.read(Path.of("docs/recipes.md")))
                .results()
                .forEach(block -> blocks.put(block.group(1), block.group(2)));
        return blocks;
    }
}
