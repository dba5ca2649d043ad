"""The timer is a process that resumes when the time is up.

It runs a copy of this script, and belongs to neither the command nor the deploy that set it, so it outlives both.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

from drain.act.processes import BASH, start
from drain.act.state import State
from drain.host.processes import DRAIN_DESCRIPTOR, DRAIN_FILES
from drain.host.systemd import Systemd, has_systemd

# Old versions of systemd restart no transient unit, and any version keeps one that has failed. systemd would expand a
# dollar that stands at the start of a word or before a brace.
UNTIL_NOT_KILLED = (
    f'exec {DRAIN_DESCRIPTOR}<{DRAIN_FILES[0]}; while {BASH} -p "$0" "$@"; (($? > 128)); do :; done; exit 0'
)


def keep_script(state: State) -> None:
    shutil.copyfile(sys.argv[1], state.file("script.new"))
    os.replace(state.file("script.new"), state.file("script"))


def detach(state: State, systemd: Systemd, mode: str, *arguments: str) -> None:
    """systemd leaves alone what a resume line has started."""
    command = [BASH, "-p", "-c", UNTIL_NOT_KILLED, state.file("script"), mode, *arguments]
    variables = {
        key: value
        for key, value in os.environ.items()
        if key == "PATH" or key.startswith(("AWS_SSM_", "AWS_EC2_METADATA_"))
    }
    if not has_systemd():
        start(command, variables)
        return
    options = [f"--setenv={key}={value}" for key, value in variables.items()]
    name = f"graceful-drain-{mode}-{state.own_id.replace(':', '-')}"
    systemd.run("systemd-run", "--unit=" + name, "--property=KillMode=process", *options, *command)


def run_apart(state: State, mode: str) -> bool:
    """Runs a mode in another process, which has a deadline and a log of its own. Returns whether that was killed."""
    with open(state.file("timer.log"), "w") as output:
        command = [BASH, "-p", state.file("script"), mode]
        return subprocess.call(command, stdout=output, stderr=output, pass_fds=(DRAIN_DESCRIPTOR,)) not in range(129)
