package dev.gracefuldrain.catalog;

import static dev.gracefuldrain.catalog.Role.HELPER;
import static dev.gracefuldrain.catalog.Role.JOB;
import static dev.gracefuldrain.catalog.Role.RUNTIME;

import java.util.List;

/** What belongs to the system or the platform, beyond the units that packages have installed. */
final class SystemParts {
    static final List<KnownProgram> ALL = List.of(
            // These two entries match no process. Their regexes are for the names of units.
            KnownProgram.of(
                    "system-unit",
                    RUNTIME,
                    "",
                    "^(systemd-|dbus|snap\\.|(serial-)?getty@|(refresh-)?policy-routes@|graceful-drain-)"
                            + "|^(amazon|aws)-(ssm|cloudwatch|ec2|ecs|efs|sqsd|otel|.*agent)|^eb-docker|^ec2(net|-instance|-hib)"
                            + "|^(auditd|chronyd|gssproxy|acpid|rngd|irqbalance|libstoragemgmt|hibinit-agent|rsyslog"
                            + "|healthd|sqsd|xray|docker|containerd|ecs|kubelet)\\.service$"),
            // What user data, a deploy, a login or a scheduler has left behind stays in one of these.
            KnownProgram.of(
                    "starter-unit",
                    RUNTIME,
                    "",
                    "^(cloud-.*(final|init|config)|cloud-init.*|cfn-hup|codedeploy-agent|.*ssm-agent|sshd?|rc-local|crond?|atd|monit)\\.service$"),
            KnownProgram.of(
                    "housekeeping",
                    JOB,
                    "sh bash logrotate updatedb mandb sadc sa fstrim",
                    "^[^ ]*(logrotate|updatedb|mandb|sadc|fstrim)"
                            + "|^[^ ]+ (-. )?[^ ]*(/cron\\.[a-z]+/(0anacron|0yum|apt|dpkg|logrotate|man-db|.locate)|/raid-check|certbot)| (sleep [0-9]+ &&|test -x) [^ ]*certbot"),
            // It runs a deploy's commands, such as a migration, with no shell left above them.
            KnownProgram.of("cfn-init", JOB, "python", "/cfn-init"),
            // With a count, these end by themselves.
            KnownProgram.of(
                    "counted",
                    RUNTIME,
                    "ping tcpdump vmstat iostat",
                    "(ping|dump).* -[a-z]*[cw] ?[0-9]| [0-9]+ [0-9]+$"),
            KnownProgram.named("watcher", HELPER, "sftp-server ping tcpdump vmstat iostat sd-pam"));

    private SystemParts() {}
}
