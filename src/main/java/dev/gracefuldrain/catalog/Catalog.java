package dev.gracefuldrain.catalog;

import java.util.List;
import java.util.stream.Stream;

/** Every program that the drain script knows. */
public final class Catalog {
    private Catalog() {}

    /** Returns the entries in the order in which they are tried. The first that fits a process holds. */
    public static List<KnownProgram> programs() {
        return Stream.of(Launchers.SHELLS, Workloads.ALL, Helpers.ALL, Launchers.OTHERS, Launchers.RUNTIMES)
                .flatMap(List::stream)
                .toList();
    }
}
