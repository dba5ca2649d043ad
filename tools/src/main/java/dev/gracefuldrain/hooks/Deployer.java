package dev.gracefuldrain.hooks;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A service that deploys in place. */
public enum Deployer {
    /**
     * Its limit also covers the build and the wait for health. Hooks run in the order of their names, and ours come first
     * on the way down and last on the way up.
     */
    BEANSTALK(Duration.ofMinutes(10), Duration.ofMinutes(4)) {
        @Override
        String program() {
            return ".platform/graceful-drain";
        }

        @Override
        List<String> before() {
            return inBothFolders("predeploy/" + FIRST_NAME);
        }

        @Override
        List<String> after() {
            return inBothFolders("postdeploy/zzzz-graceful-drain.sh");
        }

        @Override
        List<String> formerHooks() {
            return inBothFolders("predeploy/zz-graceful-drain.sh", "postdeploy/00-graceful-drain.sh");
        }
    },

    /** Its limit is for all the scripts of the one event that stops the application. */
    CODEDEPLOY(Duration.ofHours(1), Duration.ofMinutes(10)) {
        @Override
        String program() {
            return "graceful-drain/program";
        }

        @Override
        List<String> before() {
            return List.of("graceful-drain/before-stop.sh");
        }

        @Override
        List<String> after() {
            return List.of("graceful-drain/after-start.sh");
        }

        @Override
        List<String> formerHooks() {
            return List.of();
        }
    };

    /** Neither service allows more. */
    public static final Duration LONGEST_LIMIT = Duration.ofHours(1);

    /** A hyphen sorts before a dot, a digit, an underscore and a letter, so this comes before 0_a, 00-a and 000. */
    static final String FIRST_NAME = "0-graceful-drain.sh";

    private final Duration usualLimit;
    private final Duration ownShare;

    Deployer(Duration usualLimit, Duration ownShare) {
        this.usualLimit = usualLimit;
        this.ownShare = ownShare;
    }

    /** The path in the bundle of the program that the hooks run. */
    abstract String program();

    /** The paths at which earlier versions put their hooks. */
    abstract List<String> formerHooks();

    /** The paths in the bundle of the hook that drains. */
    abstract List<String> before();

    /** The paths of the hook that resumes. */
    abstract List<String> after();

    public Duration usualLimit() {
        return usualLimit;
    }

    /** The part of the deploy's limit that is kept for the rest of the deploy. */
    Duration ownShare() {
        return ownShare;
    }

    /** A change of configuration runs only the second folder. */
    static List<String> inBothFolders(String... paths) {
        return Stream.of(paths)
                .flatMap(path -> Stream.of(".platform/hooks/" + path, ".platform/confighooks/" + path))
                .toList();
    }
}
