package dev.gracefuldrain.hooks;

import java.time.Duration;
import java.util.List;

/** A service that deploys in place. */
public enum Deployer {
    /** Its limit also covers the build and the wait for health. Hooks run in the order of their names. */
    BEANSTALK(Duration.ofMinutes(10), Duration.ofMinutes(4)) {
        @Override
        List<String> before() {
            return inBothFolders("predeploy/zz-graceful-drain.sh");
        }

        @Override
        List<String> after() {
            return inBothFolders("postdeploy/00-graceful-drain.sh");
        }
    },

    /** Its limit is for the one event that stops the application. */
    CODEDEPLOY(Duration.ofHours(1), Duration.ofMinutes(2)) {
        @Override
        List<String> before() {
            return List.of("graceful-drain/before-stop.sh");
        }

        @Override
        List<String> after() {
            return List.of("graceful-drain/after-start.sh");
        }
    };

    /** Neither service allows more. */
    public static final Duration LONGEST_LIMIT = Duration.ofHours(1);

    private final Duration usualLimit;
    private final Duration ownShare;

    Deployer(Duration usualLimit, Duration ownShare) {
        this.usualLimit = usualLimit;
        this.ownShare = ownShare;
    }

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
    static List<String> inBothFolders(String path) {
        return List.of(".platform/hooks/" + path, ".platform/confighooks/" + path);
    }
}
