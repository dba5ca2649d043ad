package dev.gracefuldrain.config;

import com.google.common.collect.ImmutableList;
import java.util.Collection;
import java.util.List;

/** Everything that is wrong with a stack's config, a line each: the place, the value and the fix. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ImmutableList<String> problems;

    public ConfigException(Collection<String> problems) {
        super(String.join("\n", problems));
        this.problems = ImmutableList.copyOf(problems);
    }

    public ConfigException(String problem) {
        this(List.of(problem));
    }

    public List<String> problems() {
        return problems;
    }
}
