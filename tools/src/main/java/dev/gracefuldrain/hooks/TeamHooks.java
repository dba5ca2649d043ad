package dev.gracefuldrain.hooks;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the team's own deploy scripts that stop or restart workers too. It reads them, and follows no call. */
public final class TeamHooks {
    private static final Pattern STOPS_SOMETHING = Pattern.compile(
            "\\b(systemctl|service|supervisorctl|initctl|sv|monit|pm2|docker|docker-compose|sidekiqctl|celery)\\s[^;|&]*"
                    + "(?<![\\w./])(stop|stopwait|restart|kill|down|shutdown|quiet)(?![\\w./-])"
                    + "|\\b(pm2|supervisorctl)\\s[^;|&]*\\b(reload|delete)\\b"
                    + "|(?<![\\w.-])(kill|pkill|killall)(?![\\w.-])(?!\\s+-0\\b)"
                    + "|\\b(queue:restart|horizon:terminate|messenger:stop-workers)\\b");

    /** A command whose last word is one of the platform's own services stops no worker. */
    private static final Pattern FOR_THE_PLATFORM =
            Pattern.compile("\\b(systemctl(\\s+-\\S+)*\\s+\\S+\\s+%1$s|service\\s+%1$s\\s+\\w+)\\s*(?=$|[;|&])"
                    .formatted("(nginx|httpd|rsyslog|amazon-[\\w-]+)(\\.service)?"));

    private static final Pattern LOCATION =
            Pattern.compile("(?m)^[^#\n]*\\blocation:\\s*[\"']?(?:\\.?/)?([^\\s\"',}]+)");

    private TeamHooks() {}

    /** Returns a warning for each such script. */
    public static List<String> warnings(Bundle bundle, Deployer deployer) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (String path : deployer == Deployer.BEANSTALK ? platformHooks(bundle) : appspecScripts(bundle)) {
            bundle.read(path)
                    .filter(entry -> !BundleUpdate.isOurs(entry))
                    .flatMap(entry -> firstStop(entry.text()))
                    .ifPresent(line -> warnings.add(bundle.show(path) + " may stop or restart workers too (" + line
                            + "). " + advice(path, deployer)));
        }
        return warnings;
    }

    private static List<String> platformHooks(Bundle bundle) throws IOException {
        List<String> paths = new ArrayList<>();
        for (String stage : List.of("prebuild", "predeploy", "postdeploy")) {
            for (String folder : Deployer.inBothFolders(stage)) {
                paths.addAll(bundle.list(folder));
            }
        }
        paths.addAll(bundle.list(".ebextensions"));
        return paths;
    }

    private static List<String> appspecScripts(Bundle bundle) throws IOException {
        return LOCATION.matcher(
                        bundle.read("appspec.yml").map(Bundle.Entry::text).orElse(""))
                .results()
                .map(found -> found.group(1))
                .distinct()
                .toList();
    }

    private static Optional<String> firstStop(String script) {
        List<String> lines = script.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String code = lines.get(i).replaceFirst("(^|\\s)#.*", "").strip();
            if (STOPS_SOMETHING
                    .matcher(FOR_THE_PLATFORM.matcher(code).replaceAll(""))
                    .find()) {
                return Optional.of(
                        "line " + (i + 1) + ": " + Ascii.truncate(code.replaceAll("\\p{Cc}", " "), 80, "..."));
            }
        }
        return Optional.empty();
    }

    private static String advice(String path, Deployer deployer) {
        if (deployer == Deployer.CODEDEPLOY) {
            return "In appspec.yml, it must come after before-stop.sh and before after-start.sh";
        }
        if (path.contains("/postdeploy/")) {
            return "It cuts any job that a new worker has begun by then: remove that line if the deploy restarts the worker";
        }
        String name = path.substring(path.lastIndexOf('/') + 1);
        return path.contains("/predeploy/") && name.compareTo(Deployer.FIRST_NAME) > 0
                ? "It runs after the jobs have finished, so a stop is safe, but a worker that it starts takes new jobs"
                : "It runs before the jobs have finished, and so cuts them: remove that line, or move it to a predeploy"
                        + " hook whose name sorts after " + Deployer.FIRST_NAME;
    }
}
