"""Pauses and stops Beanstalk's sqsd."""

from __future__ import annotations

import os

from drain.act.changes import Changer
from drain.act.processes import BASH, send, start
from drain.act.units import systemctl, write_drop_in
from drain.model.snapshot import pid_of
from drain.plan.units import NO_RESTART


def guard_sqsd(sqsd: str) -> None:
    """SSM kills this script's whole process group with no warning, so another process then lets sqsd go on.

    It waits for the end of a pipe that only this process has open.
    """
    reading, _ = os.pipe()
    wake = 'read -r _; read -ra stat <"/proc/$0/stat" && [[ ${stat[*]} == *" $1 "* ]] && kill -s CONT "$0"'
    start([BASH, "-c", wake, str(pid_of(sqsd)), sqsd.partition(":")[2]], source=reading)
    os.close(reading)


def stop_sqsd(changer: Changer, sqsd: str, unit: str, label: str) -> None:
    """INT is the one signal that sqsd traps."""
    try:
        if unit:
            write_drop_in(unit, NO_RESTART)
            systemctl(changer.systemd, "daemon-reload")
    finally:
        changer.state.write("paused-sqsd", "stopped")
        changer.tell_once(sqsd, "INT", label, is_suspended=False)
        send(sqsd, "CONT")
