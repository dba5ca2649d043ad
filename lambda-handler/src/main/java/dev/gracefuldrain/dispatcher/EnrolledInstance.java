package dev.gracefuldrain.dispatcher;

/** An instance that may need a drain. */
record EnrolledInstance(Environment environment, String group, String instance) {}
