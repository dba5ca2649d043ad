"""The user's shell lines. Each runs in a process group of its own, with a time limit."""

from __future__ import annotations

import os
import pwd

from drain.act.processes import BASH, kill_group, start
from drain.act.state import Folder
from drain.host.clock import uptime
from drain.host.files import read_text
from drain.host.processes import is_running
from drain.host.systemd import SYSTEM_PATH
from drain.model.log import log

# This gets the line's files in $1, and then the words that change its user. The line itself is in no command line, or
# `pkill -f` and `pgrep -f` would find it. split keeps only the last part of what it prints, since /run is small.
RUNNER = """
{ "${@:2}" "$BASH" -c 'PATH=$DRAIN_PATH; eval "$DRAIN_LINE"'; echo $? >"$1.status"; } 2>&1 |
  OUT=$1.out SHELL=$BASH split -b 1M --filter='cat >"$OUT"'
"""
# The agent may point the first two at its own credentials, where the instance's role is wanted. The others run code.
LEFT_OUT = ("AWS_SHARED_CREDENTIALS_FILE", "AWS_PROFILE", "BASH_")
# With its status written, either a line's output is about to end, or a child that it left holds that open.
OUTPUT_SECONDS = 0.2


def find_user(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwuid(int(name)) if name.isdigit() else pwd.getpwnam(name)
    except KeyError:
        return None


class Line:
    def __init__(self, folder: Folder, name: str) -> None:
        self._folder = folder
        self._name = name
        self.id = folder.read(name + ".id")
        self._ended_at = 0.0

    def start(self, text: str, seconds: float, user: str = "") -> None:
        variables = {key: value for key, value in os.environ.items() if not key.startswith(LEFT_OUT)}
        region = variables.get("AWS_SSM_REGION_NAME")
        if region:
            variables.update(AWS_REGION=region, AWS_DEFAULT_REGION=region)
        own, account = find_user(str(os.getuid())), user and find_user(user)
        variables["HOME"] = variables.get("HOME") or (own.pw_dir if own else "/")
        path = f"{variables.get('PATH', SYSTEM_PATH)}:{SYSTEM_PATH}"
        variables.update(DRAIN_LINE=" " + text, DRAIN_PATH=path, PATH=SYSTEM_PATH)
        as_user = ["false"] if user else []
        if account:
            groups = ",".join(map(str, os.getgrouplist(account.pw_name, account.pw_gid)))
            variables.update(HOME=account.pw_dir, USER=user, LOGNAME=user)
            as_user = ["chroot", f"--userspec={account.pw_uid}:{account.pw_gid}", f"--groups={groups}", "/"]
        self._folder.remove(self._name + ".status", self._name + ".out")
        limit = ["timeout", "--signal=KILL", str(max(1, int(seconds)))]
        self.id = start([*limit, BASH, "-c", RUNNER, "line", self._folder.file(self._name), *as_user], variables)
        self._folder.write(self._name + ".id", self.id)

    def start_once(self, text: str, seconds: float, user: str = "") -> None:
        """A line that an earlier command has started is followed instead."""
        if not self.id:
            self.start(text, seconds, user)

    @property
    def is_running(self) -> bool:
        if not is_running(self.id):
            return False
        self._ended_at = self._ended_at or (uptime() if self.status else 0)
        return not self._ended_at or uptime() < self._ended_at + OUTPUT_SECONDS

    @property
    def age(self) -> float:
        return uptime() - int(self.id.partition(":")[2]) / 100

    @property
    def status(self) -> str:
        """This is empty for a line that was killed."""
        return self._folder.read(self._name + ".status")

    def kill(self) -> bool:
        was_running = self.is_running
        if was_running:
            kill_group(self.id)
        return was_running

    def output(self) -> list[str]:
        path = self._folder.file(self._name + ".out")
        size = os.path.getsize(path) if os.path.exists(path) else 0
        return ["  | " + line for line in read_text(path, max(0, size - 1000)).splitlines()[-8:]]

    def log_output(self) -> None:
        for each in self.output():
            (log.progress if self.status == "0" else log.report)(each)
