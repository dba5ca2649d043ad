package dev.gracefuldrain.script;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Path;

/** Puts a curl on the script's PATH that lacks --aws-sigv4, by giving the real one an option that it does not know. */
final class OldCurl {
    private OldCurl() {}

    static void install(Scene scene) {
        Path curl = scene.file("bin/curl");
        TextFiles.write(
                curl, "#!/bin/bash\nexec " + Programs.require("curl") + " \"${@/#--aws-sigv4/--not-invented-yet}\"\n");
        scene.machine.run(Command.of("chmod", "+x", curl.toString())).orThrow();
        scene.environment.put("PATH", curl.getParent() + ":/usr/bin:/bin");
    }
}
