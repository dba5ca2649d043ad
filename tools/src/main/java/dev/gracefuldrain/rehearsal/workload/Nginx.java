package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Program;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.text.StringSubstitutor;

/** A real nginx in front of an application. */
final class Nginx {
    static final Program PROGRAM = new Program("nginx", "nginx");
    static final int USUAL_PORT = 80;

    private Nginx() {}

    static Service start(
            WorkloadHome home, Optional<String> pidFile, int port, int applicationPort, Supervision supervision) {
        Path folder = home.newFolder();
        String name = port == USUAL_PORT ? "nginx" : "nginx-" + port;
        String pids = pidFile.orElse("/run/" + name + ".pid");
        home.instance().claim(pids);
        String config = new StringSubstitutor(Map.of(
                        "pidFile",
                        quoted(pids),
                        "folder",
                        quoted(folder.toString()),
                        "port",
                        port,
                        "applicationPort",
                        applicationPort))
                .setDisableSubstitutionInValues(true)
                .replace(TextFiles.resource(Nginx.class, "nginx.conf"));
        Path file = TextFiles.write(folder.resolve("nginx.conf"), config);
        Command command = Command.of(PROGRAM.require(), "-c", file.toString());
        return Service.start(home, folder, command, supervision, name, "start worker process ");
    }

    private static String quoted(String text) {
        return text.replace("\\", "\\\\").replace("\"", "\\\"");
    }
}
