package dev.gracefuldrain.hooks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The hooks that a team has written itself. */
public final class TeamHooks {
    private static final Pattern STOPS_WORKERS = Pattern.compile("(?m)^(?![^\n]*(nginx|httpd))[^#\n]*\\b("
            + "(systemctl|supervisorctl|service|sv|docker|pm2|monit)\\b.*\\b(stop|restart|kill)|p?kill|killall|sidekiqctl"
            + ")\\b");

    private TeamHooks() {}

    /** Returns a warning for each that seems to stop or restart workers. */
    public static List<String> warnings(Deployer deployer, Bundle bundle) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (String folder : deployer.teamFolders()) {
            for (String path : bundle.list(folder)) {
                if (bundle.read(path)
                        .filter(file -> !HookFile.isOurs(file)
                                && STOPS_WORKERS.matcher(file.text()).find())
                        .isPresent()) {
                    warnings.add(path + " seems to stop or restart workers too. " + advice(path));
                }
            }
        }
        return warnings;
    }

    private static String advice(String path) {
        if (path.contains("/prebuild/")) {
            return "It runs before ours, so it may cut jobs short: remove that part, or move it to predeploy";
        }
        return path.contains("/postdeploy/")
                ? "That is safe for a unit of your own, but cuts the jobs that a Procfile's worker has begun by then"
                : "Ours has drained them by then, so you may remove that part";
    }
}
