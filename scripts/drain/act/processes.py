"""Signals, and the processes that the script starts."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress

from drain.host.processes import DRAIN_DESCRIPTOR, identify, is_running
from drain.host.systemd import SYSTEM_PATH
from drain.model.signals import NUMBERS
from drain.model.snapshot import pid_of

BASH = "/bin/bash"


class ChangeError(Exception):
    """A change could not be made. The drain goes on, but will not end clean."""


def send(process_id: str, signal: str) -> bool:
    """Returns whether the process was still there."""
    try:
        if is_running(process_id):
            os.kill(pid_of(process_id), NUMBERS[signal])
            return True
    except PermissionError:
        raise ChangeError(f"could not send {signal} to pid {pid_of(process_id)}") from None
    except ProcessLookupError:
        pass
    return False


def kill_group(leader_id: str) -> None:
    with suppress(OSError):
        if is_running(leader_id):
            os.killpg(pid_of(leader_id), NUMBERS["KILL"])


def start(command: list[str], variables: dict[str, str] | None = None, source: int = subprocess.DEVNULL) -> str:
    """Starts a program that outlives a kill of this command, and returns its id.

    It never gets our output, since SSM holds a command open while anything has that.
    """
    child = subprocess.Popen(
        command,
        stdin=source,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": SYSTEM_PATH} if variables is None else variables,
        pass_fds=(DRAIN_DESCRIPTOR,),
        start_new_session=True,
    )
    return identify(child.pid) or "0:0"


def guard_sqsd(sqsd: str) -> None:
    """SSM kills this script's whole process group with no warning, so another process then lets sqsd go on.

    It waits for the end of a pipe that only this process has open.
    """
    reading, _ = os.pipe()
    wake = 'read -r _; read -ra stat <"/proc/$0/stat" && [[ ${stat[*]} == *" $1 "* ]] && kill -s CONT "$0"'
    start([BASH, "-c", wake, *sqsd.split(":")], source=reading)
    os.close(reading)


def take_own_name() -> None:
    """A line such as `pkill python3` must not find this script."""
    with suppress(OSError), open("/proc/self/comm", "w") as name:
        name.write("graceful-drain")
