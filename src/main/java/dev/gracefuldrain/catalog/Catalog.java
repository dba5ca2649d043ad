package dev.gracefuldrain.catalog;

import java.util.List;
import java.util.stream.Stream;

/** Every program that the drain script knows. */
public final class Catalog {
    private Catalog() {}

    /** Returns the entries in the order in which they are tried. The first that fits a process holds. */
    public static List<KnownProgram> programs() {
        return Stream.of(
                        SystemParts.ALL,
                        Launchers.SHELLS,
                        Helpers.ALL,
                        Workloads.ALL,
                        Launchers.OTHERS,
                        Launchers.RUNTIMES)
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the programs that do the work, in the manual's order. */
    public static List<Workload> workloads() {
        return Workloads.DESCRIBED;
    }
}
