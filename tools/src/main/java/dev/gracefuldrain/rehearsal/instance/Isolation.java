package dev.gracefuldrain.rehearsal.instance;

/** What stands between an instance and the machine that it runs on. */
public enum Isolation {
    /** Private processes, network and mounts. Needs root, or user namespaces. */
    NAMESPACES,
    /** Nothing: a drain signals every matching process on the machine. For throw-away machines, one instance at a time. */
    NONE;

    /** The command-line flag that asks for {@link #NONE}. */
    public static final String FLAG = "--no-isolation";
}
