package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.Metrics;

/** Attaches an environment's hook to the groups that Beanstalk makes after Pulumi has run. */
record HookRepair(AutoScaling autoScaling, Log log) {
    /** The group that Pulumi deployed to is left out, because a hook that is missing there was removed on purpose. */
    static boolean covers(Environment environment, Group group) {
        return environment.repair() && !group.deleting() && !group.name().equals(environment.group());
    }

    void repair(Environment environment, String group) {
        boolean needed = autoScaling
                .hooks(group)
                .filter(hooks -> !environment.heartbeatTimeout().equals(hooks.get(environment.hook())))
                .isPresent();
        if (needed && autoScaling.putHook(environment, group)) {
            log.line("hook-repaired")
                    .with("environment", environment.key())
                    .with("group", group)
                    .with("hook", environment.hook())
                    .count(Metrics.HOOKS_REPAIRED)
                    .write();
        }
    }
}
