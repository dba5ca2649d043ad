package dev.gracefuldrain.script;

import dev.gracefuldrain.testing.Programs;

/** Puts a curl on the script's PATH that lacks --aws-sigv4, by giving the real one an option that it does not know. */
final class OldCurl {
    private OldCurl() {}

    static void install(Scene scene) {
        scene.replace("curl", "exec " + Programs.require("curl") + " \"${@/#--aws-sigv4/--not-invented-yet}\"");
    }
}
