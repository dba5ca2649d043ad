"""Which of cron's children are jobs that a drain waits for."""

import unittest

from cases import settings_of

from drain.model.snapshot import Process, Snapshot
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation

# Each is a line of the crontab, and the program that it is running.
WAITED_FOR = [
    ("python3 backup.py && certbot renew", "python3 backup.py"),
    ("docker run --name stats-rollup app migrate up", "docker run --name stats-rollup app migrate up"),
    ("docker compose up -d && notify", "docker compose up -d"),
    ("cd /srv && python3 checks.py", "python3 checks.py", "python3 /usr/bin/supervisord -n"),
    ("cd /srv && ./archive.sh", "/bin/bash ./archive.sh", "logrotate app.conf"),
    ("./export.sh", "/bin/sh ./export.sh", "journalctl --unit=fetcher --since -1h"),
    ("./export.sh", "/bin/sh ./export.sh", "tail -n +2 rows.csv"),
    ("ping -qc 3 db && ./backup.sh", "ping -qc 3 db"),
    ("ping -w 30 db && ./backup.sh", "ping -w 30 db"),
    ("./export.sh", "/bin/sh ./export.sh", "tail -n 100 /var/log/logger.log"),
    ("./backup.sh", "/bin/sh ./backup.sh", "consul kv export server/"),
    ("vmstat 1 60 >load && ./report.sh", "vmstat 1 60"),
    ("./backup.sh", "/bin/sh ./backup.sh", "vault operator raft snapshot save backup"),
]
LEFT = [
    ("sleep 1800 && certbot renew", "sleep 1800"),
    ("cd / && run-parts /etc/cron.daily", "run-parts /etc/cron.daily", "/bin/sh /etc/cron.daily/logrotate"),
    ("docker compose up >log", "docker compose up"),
    ("docker logs -f app >log", "docker logs -f app"),
    ("redis-server >log", "redis-server *:6379"),
    ("journalctl -fu app >log", "journalctl -fu app"),
    ("tail -n0 -F app.log >copy", "tail -n0 -F app.log"),
    ("tail --follow=name app.log >copy", "tail --follow=name app.log"),
    ("ping db >log", "ping db"),
    ("vmstat 5 >log", "vmstat 5"),
    ("iostat -xc 5 >log", "iostat -xc 5"),
    ("consul watch -type=nodes >log", "consul watch -type=nodes"),
    ("consul agent -dev >log", "consul agent -dev"),
]


def is_waited_for(line, *programs):
    """Each program is the child of the one before."""
    commands = ["systemd", "/usr/sbin/cron", "/bin/sh -c " + line, *programs]
    processes = [
        Process(f"{pid}:{pid}", pid, pid - 1, min(pid, 3), 1, 5000 * (pid > 2), command.split()[0], command)
        for pid, command in enumerate(commands, 1)
    ]
    snapshot = Snapshot(5060, 1, tuple(processes))
    return bool(make_plan(snapshot, settings_of([{"type": "auto"}]), Memory(), Situation(), Leaving).waiting)


class JobsTest(unittest.TestCase):
    def test_a_job_is_waited_for_whatever_it_is_running(self):
        self.assertEqual([each for each in WAITED_FOR if not is_waited_for(*each)], [])

    def test_housekeeping_and_helpers_that_never_end_hold_nothing(self):
        self.assertEqual([each for each in LEFT if is_waited_for(*each)], [])
