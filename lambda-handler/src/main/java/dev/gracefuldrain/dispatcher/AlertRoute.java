package dev.gracefuldrain.dispatcher;

import java.util.Map;
import java.util.Optional;

/**
 * Where an environment's alerts go, and what a filter policy can tell them by.
 *
 * @param topic its own topic, which takes the place of the stack's
 * @param attributes the stack's name, and the tags that the user has picked
 */
record AlertRoute(Optional<String> topic, Map<String, String> attributes) {
    static final AlertRoute NONE = new AlertRoute(Optional.empty(), Map.of());
}
