package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.hooks.FolderBundle;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** The steps of Beanstalk's deploy in place, in their order, on an instance whose programs are units or containers. */
public record InPlaceDeploy(LocalInstance machine) {
    /** What Beanstalk puts in the unit of each line of a Procfile, beside its command. */
    public static final String PROCFILE_UNIT = """

            [Unit]
            PartOf=eb-app.target
            [Service]
            ExecStartPost=/bin/sh -c "systemctl show -p MainPID --value %n >/var/pids/%N.pid"
            ExecStopPost=/bin/rm -f /var/pids/%N.pid
            [Install]
            WantedBy=multi-user.target
            """;

    private static final String ENGINE = TextFiles.resource(InPlaceDeploy.class, "engine.sh");

    /** Makes the targets and the folder that a Procfile's unit needs. */
    public void prepareForProcfile() {
        machine.claim("/var/pids/web.pid");
        // A real instance has multi-user.target loaded, which keeps systemd from forgetting a unit that has ended.
        machine.write("/etc/systemd/system/multi-user.target", "[Unit]\nDefaultDependencies=no\n");
        machine.write("/etc/systemd/system/eb-app.target", "[Unit]\nDescription=eb-app\nAfter=multi-user.target\n");
    }

    /** Gives the units that run already the settings of Beanstalk's: nginx and sqsd the platform's, the rest a Procfile's. */
    public void adoptUnits() {
        prepareForProcfile();
        machine.run(Command.shell(ENGINE, "adopt", PROCFILE_UNIT)).orThrow();
    }

    /** Adds programs to the new code, by their paths in the bundle. */
    public void stage(Map<String, String> programs) {
        Uncheck.run(() -> new FolderBundle(stagingFolder()).change(programs, List.of()));
    }

    public Path stagingFolder() {
        return machine.folder().resolve("staging");
    }

    public void stopSqsd() {
        machine.run(Command.shell(ENGINE, "stop-sqsd")).orThrow();
    }

    /** Starts the staged hooks of prebuild, predeploy or postdeploy, as root and with no way to AWS. */
    public RunningCommand startHooks(String stage) {
        return machine.start(Command.shell(ENGINE, "hooks", stagingFolder().toString(), stage)
                .with("AWS_EC2_METADATA_DISABLED", "true"));
    }

    public void stopApplication() {
        machine.run(Command.shell(ENGINE, "stop")).orThrow();
    }

    public void startApplication() {
        machine.run(Command.shell(ENGINE, "start")).orThrow();
    }
}
