package dev.gracefuldrain.workloads;

import dev.gracefuldrain.testing.Programs;
import java.nio.file.Path;

/** A BullMQ worker, which no catalog can know by its command line. */
final class NodeJobs {
    static final Path MODULES = Path.of(".tools/node/node_modules").toAbsolutePath();

    static final String BULLMQ = MODULES.resolve("bullmq").toString();

    /** Runs the worker. With a job's name after it, it enqueues that job. */
    static final String LINE = "NODE_PATH=" + MODULES + " node bull.js";

    private NodeJobs() {}

    static void startUnderPm2(App app) {
        app.run("NODE_PATH=" + MODULES
                + " PM2_HOME=/run/pm2 PM2_DISCRETE_MODE=true PM2_DISABLE_VERSION_CHECK=true node "
                + Programs.require(MODULES + "/.bin/pm2") + " start bull.js >/dev/null 2>&1");
    }
}
