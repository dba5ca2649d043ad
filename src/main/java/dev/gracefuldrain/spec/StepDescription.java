package dev.gracefuldrain.spec;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes a step's record. The record's components are the step's options, under their names in stack config. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface StepDescription {
    /** The step's {@code type} in stack config, by which the script knows it too. */
    String type();

    /** The step in stack config, with every option that it needs. */
    String example();

    /** How the step stops new work, as the manual's table says it. */
    String quiet();

    /** When its work has ended, as the manual's table says it. */
    String idle();

    /** What it does at the deadline, as the manual's table says it. */
    String atDeadline();

    /** Marks an option that runs in a shell. Only such an option may be encrypted in the stack file. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.RECORD_COMPONENT)
    @interface ShellLine {}
}
