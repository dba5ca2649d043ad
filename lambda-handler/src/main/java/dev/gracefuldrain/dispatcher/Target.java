package dev.gracefuldrain.dispatcher;

/** An instance that may need a drain. */
record Target(Environment environment, String group, String instance) {}
