package dev.gracefuldrain.operations.deployed;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.operations.Stack;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the stacks in an account are called. AWS's names hold only a hash of the project's and the stack's. */
public final class StackNames {
    private record Name(String project, String stack) {
        String id() {
            return Layout.stackPrefix(project, stack);
        }
    }

    private final Map<String, Name> byId = new HashMap<>();

    /** The parts of {@code --stack}, last first: the stack, then the project or the organization. */
    private final List<String> wanted;

    /** Version 0.1.0 recorded no names, so the hash is also tried with the wanted stack in each of these projects. */
    StackNames(Optional<String> stack, List<String> projects) {
        wanted = stack.map(name -> Lists.reverse(Splitter.on('/').splitToList(name)))
                .orElse(List.of());
        if (!wanted.isEmpty()) {
            Stream.concat(projects.stream(), wanted.stream().skip(1)).forEach(project -> learn(project, wanted.get(0)));
        }
    }

    /** Returns the stack's id, if this is one, or the name of something of a stack's, as an alert or an alarm gives it. */
    public static Optional<String> idIn(String name) {
        return Layout.stackPrefixOf(name).or(() -> Layout.stackPrefixOf(name + "_any"));
    }

    /** A name counts only for the id that it hashes to, so that one stack cannot pass for another. */
    void learn(String project, String stack) {
        Name name = new Name(project, stack);
        byId.put(name.id(), name);
    }

    /** Returns those of the stacks that {@code --stack} names, or else all. */
    List<Stack> select(Collection<String> ids) {
        if (wanted.isEmpty()) {
            return describe(ids);
        }
        // Of two parts, the first may be an organization, which AWS does not know.
        boolean namesProject = wanted.size() > 2 || ids.stream().anyMatch(id -> isWanted(id, Name::project, 1));
        return describe(ids.stream()
                .filter(id -> id.equals(idIn(wanted.get(0)).orElse("")) || isWanted(id, Name::stack, 0))
                .filter(id -> !namesProject || isWanted(id, Name::project, 1))
                .toList());
    }

    /** Whether this part of a stack's name is the part of {@code --stack} at this index. */
    private boolean isWanted(String id, Function<Name, String> part, int index) {
        return index < wanted.size() && name(id).map(part).equals(Optional.of(wanted.get(index)));
    }

    /** A stack is called by its project too where two projects have one of that name. */
    List<Stack> describe(Collection<String> ids) {
        List<String> stacks =
                ids.stream().flatMap(id -> name(id).stream()).map(Name::stack).toList();
        return ids.stream()
                .map(id -> new Stack(
                        name(id).map(name -> stacks.indexOf(name.stack()) == stacks.lastIndexOf(name.stack())
                                        ? name.stack()
                                        : name.project() + "/" + name.stack())
                                .orElse(id),
                        id))
                .sorted(Comparator.comparing(Stack::name))
                .toList();
    }

    boolean knows(String id) {
        return byId.containsKey(id);
    }

    private Optional<Name> name(String id) {
        return Optional.ofNullable(byId.get(id));
    }
}
