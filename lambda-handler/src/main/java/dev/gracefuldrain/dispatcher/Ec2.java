package dev.gracefuldrain.dispatcher;

import java.util.Set;

/** Only EC2 can tell a dead instance from an unreachable one. */
interface Ec2 {
    /** Those of the instances that are stopping, stopped, shutting down, terminated or forgotten. */
    Set<String> dead(Set<String> instances);
}
