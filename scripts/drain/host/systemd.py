"""Units, as systemctl shows them."""

from __future__ import annotations

import os
import re
import subprocess
from fnmatch import fnmatchcase

from drain.host.clock import Clock
from drain.host.files import read_text
from drain.model.signals import signal_name
from drain.model.snapshot import PENDING_UNITS, Exit, Unit

# A deploy's hook has the application's PATH, which must not choose what runs as root.
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
START_TIMES = ("ExecMainStartTimestampMonotonic", "InactiveExitTimestampMonotonic")
PROPERTIES = (
    "Id,Names,LoadState,ActiveState,SubState,Transient,Type,MainPID,KillSignal,ExecStart,ExecStop,BindsTo,TriggeredBy,"
    "ConsistsOf,Wants,After,Requires,Result,ExecMainPID,ExecMainCode,ExecMainStatus," + ",".join(START_TIMES)
)
KILL_COMMAND = r"argv\[]=[^;]*kill +(?:(?:-s +|--signal[= ]|-)([A-Z0-9]+) [^;]*|\W+)MAINPID"


def has_systemd() -> bool:
    return os.path.isdir("/run/systemd/system")


class Systemd:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._has_hung = False

    def run(self, *command: str) -> str:
        """Runs one of systemd's clients, and raises OSError if that fails or does not answer.

        A systemd that hangs must not carry the drain far past its deadline.
        """
        left = self.clock.time_left()
        if self._has_hung and left <= 0:
            raise OSError("no answer")
        try:
            result = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env={"PATH": SYSTEM_PATH},
                errors="replace",
                timeout=min(max(left, 5), 30),
            )
        except subprocess.TimeoutExpired:
            self._has_hung = True
            raise OSError("no answer") from None
        if result.returncode:
            raise OSError(result.stderr.strip())
        return result.stdout

    def show(self, names: list[str]) -> dict[str, tuple[Unit, ...]]:
        """Returns the units of each name or pattern."""
        shown, states = [], ["--state=waiting,auto-restart"] * (names == [PENDING_UNITS])
        for block in self.run("systemctl", "show", "--property=" + PROPERTIES, *states, "--", *names).split("\n\n"):
            values = dict.fromkeys(PROPERTIES.split(","), "")
            for name, value in re.findall(r"(?m)^(\w+)=(.*)", block):
                values[name] += value
            shown.append((values["Names"].split(), read_unit(values)))
        return {
            name: tuple(
                {unit.name: unit for own, unit in shown if any(fnmatchcase(each, name) for each in own)}.values()
            )
            for name in names
        }


def read_unit(values: dict[str, str]) -> Unit:
    kills = re.findall(KILL_COMMAND, values["ExecStop"])
    signal = signal_name(kills[0] if kills else values["KillSignal"])
    script = "".join(read_text(path, limit=1 << 16) for path in re.findall(r"path=(\S+)", values["ExecStop"]))
    return Unit(
        name=values["Id"],
        state=values["ActiveState"],
        sub_state=values["SubState"],
        is_loaded=values["LoadState"] == "loaded",
        is_transient=values["Transient"] == "yes",
        type=values["Type"],
        main_pid=int(values["MainPID"] or 0),
        stop_signal="TERM" if signal in ("", "KILL", "CONT") else signal,
        has_stop_command=bool(values["ExecStop"]) and not kills,
        stop_kills=bool(re.search(r"KILL|kill -9|killproc|--retry", script))
        and not re.search(r"USR|QUIT|\bINT", script),
        needs=tuple(" ".join(values[name] for name in ("After", "Requires", "BindsTo", "Wants")).split()),
        is_bound=bool(values["BindsTo"]),
        triggers=tuple(values["TriggeredBy"].split()),
        parts=tuple(sorted({*values["ConsistsOf"].split(), *values["Wants"].split()})),
        start_times=",".join(values[name] for name in START_TIMES),
        last_pid=int(values["ExecMainPID"] or 0),
        last_exit=read_exit(values),
    )


def read_exit(values: dict[str, str]) -> Exit | None:
    if values["ExecMainCode"] in ("2", "3"):
        return Exit(signal=signal_name(values["ExecMainStatus"]))
    if values["ExecMainCode"] != "1":
        return None
    # A unit may count some codes as a success. One whose ExecStart begins with a dash counts all, which shows nothing.
    is_allowed = values["Result"] == "success" and "ignore_errors=yes" not in values["ExecStart"]
    return Exit(0 if is_allowed else int(values["ExecMainStatus"]))
