"""The little that differs between supervisors, and cannot be said as data."""

from __future__ import annotations

import glob
import os
import re
import time
from functools import lru_cache

from drain.host.files import include, read_text
from drain.host.processes import read_variables
from drain.model.signals import signal_name
from drain.model.snapshot import Exit, Process, Supervised

SUPERVISORD_FILES = ("/etc/supervisord.conf", "/etc/supervisor/supervisord.conf")


def under_supervisord(supervisor: Process, child: Process) -> Supervised:
    variables = read_variables(child.pid)
    name = variables.get("SUPERVISOR_PROCESS_NAME", "")
    names = (variables.get("SUPERVISOR_GROUP_NAME", ""), name, re.sub(r"[_-]\d+$", "", name))
    sections = read_supervisord_sections(supervisor.pid, supervisor.command)
    options = next(filter(None, (sections.get("program:" + each) for each in names)), {})
    supervised, priority = Supervised(name, signal_name(options.get("stopsignal", ""))), options.get("priority", "")
    return supervised._replace(priority=int(priority)) if priority.isdigit() else supervised


def under_user_systemd(manager: Process, child: Process) -> Supervised:
    """systemctl could ask a user's systemd only as that user, so the unit's files are read."""
    name, home = os.path.basename(child.control_group), read_variables(manager.pid).get("HOME", "")
    name = name.rpartition(".")[0]
    paths = [
        path
        for folder in ("/etc", home + "/.config")
        for end in (".service", ".service.d/*.conf", ".timer")
        for path in glob.glob(f"{folder}/systemd/user/{re.sub('@.*', '@', name)}{end}")
    ]
    text = "\n".join(map(read_text, paths))
    signals = re.findall(r"(?m)^(?:KillSignal=|ExecStop=.*kill -(?:s )?)(\w+)", text)
    return Supervised(name, signal_name(signals[-1] if signals else ""), is_job="[Timer]" in text)


@lru_cache(maxsize=None)
def read_supervisord_sections(pid: int, command: str) -> dict[str, dict[str, str]]:
    import configparser

    given = re.findall(r" (?:-[a-z]*c ?|--configuration[= ])([^ ]+)", command)
    paths = [f"/proc/{pid}/{'root' if path[0] == '/' else 'cwd/'}{path}" for path in given or SUPERVISORD_FILES]
    sections: dict[str, dict[str, str]] = {}
    for path in paths:
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=(";", "#"))
        try:
            parser.read_string(read_text(path))
        except configparser.Error:
            continue
        sections.update({name: dict(parser[name]) for name in parser})
        for pattern in parser.get("include", "files", fallback="").replace("%(here)s", ".").split():
            include(paths, f"/proc/{pid}/root{pattern}" if pattern[0] == "/" else f"{os.path.dirname(path)}/{pattern}")
    return sections


def pm2_home(daemon: Process) -> str:
    variables = read_variables(daemon.pid)
    return f"/proc/{daemon.pid}/root" + variables.get("PM2_HOME", variables.get("HOME", "") + "/.pm2")


def under_pm2(daemon: Process, child: Process) -> Supervised:
    """The keeper says where pm2 will log the child's exit: the application's number, and a place in the log."""
    variables = read_variables(child.pid)
    path = pm2_home(daemon) + "/pm2.log"
    number = variables.get("pm_id", "")
    keeper = f"pm2 {number} {os.path.getsize(path)} {path}" if number.isdigit() and os.path.isfile(path) else ""
    signal = signal_name(read_variables(daemon.pid).get("PM2_KILL_SIGNAL", ""))
    return Supervised(variables.get("name", ""), signal, "NODE_UNIQUE_ID" in variables, keeper=keeper)


def read_exit_under_pm2(place: str) -> Exit | None:
    """pm2 writes SIGINT when there was no signal, so a death by that signal looks like a clean exit."""
    number, start, path = place.split(" ", 2)
    # pm2 logs the exit a moment after it.
    for _ in range(30):
        found = re.search(rf":{number}] exited with code \[(\d+)] via signal \[SIG(\w+)", read_text(path, int(start)))
        if found:
            return Exit(int(found[1])) if found[2] == "INT" else Exit(signal=found[2])
        time.sleep(0.02)
    return None


SUPERVISORS = {"pm2": under_pm2, "supervisord": under_supervisord, "user-systemd": under_user_systemd}
