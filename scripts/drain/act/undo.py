"""Undoes the journal's entries. Each undo can safely run twice, and leaves what a deploy has restarted or removed."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import Callable

from drain.act.journal import IDLE_START, START_GUARD, Journal
from drain.act.lines import Line
from drain.act.processes import ChangeError, kill_group, send
from drain.act.programs import order_runit, order_supervisord
from drain.act.units import DROP_IN, FOLDER, systemctl
from drain.host.docker import ask_docker
from drain.host.processes import is_running
from drain.host.supervisord import call_supervisord
from drain.host.watch import await_that
from drain.model.catalog import Role
from drain.model.log import log
from drain.model.snapshot import Exit
from drain.plan.tree import Tree

RESUME_LINE_SECONDS = 60
REPLACEMENT_SECONDS = 10
# A worker that cannot start has usually shown that by then.
SETTLING_SECONDS = 1
# Units and containers go before anything in them is woken. The user's lines go last, since they may need a supervisor.
ORDER = (
    ("restart_unit", "restart_container"),
    ("restart_supervisord", "restart_runit", "restart_loop"),
    ("suspend", "reader", "policy", "drop_in", "idle_start", "start_guard", "trigger"),
    ("line",),
)


class Undo:
    def __init__(self, journal: Journal, look: Callable[[], Tree]) -> None:
        self._journal = journal
        self._state = journal.state
        self._systemd = journal.systemd
        self._look = look
        self.done: list[list[str]] = []
        self.failures: list[str] = []
        # What a deploy has stopped is then the deploy's to start.
        self.leaves_stopped = False
        # Each says whether something that has been restarted is running.
        self._checks: dict[str, Callable[[], bool]] = {}
        self._undos: dict[str, Callable[..., object]] = {
            "restart_unit": self._restart_unit,
            "restart_container": self._restart_container,
            "restart_supervisord": self._restart_under_supervisord,
            "restart_runit": self._restart_under_runit,
            "restart_loop": self._restart_loop,
            "suspend": self.wake,
            "reader": lambda reader, _: kill_group(reader),
            "policy": self._restore_policy,
            "drop_in": self._restore_unit,
            "idle_start": self._end_idle_start,
            "start_guard": lambda _: None,
            "trigger": lambda unit: systemctl(self._systemd, "start", "--", unit),
            "line": self._run_resume_line,
        }

    def undo(self, entries: list[list[str]]) -> None:
        """Within each kind, the last change is undone first."""
        entries = [each for each in entries if each not in self.done]
        for entry in entries:
            if entry[0].startswith("restart_"):
                self._try(entry, self._end_idle_processes, entry[1])
        units = [each[1] for each in entries if each[0] in ("drop_in", "idle_start", "start_guard")]
        units += [each[2] for each in entries if each[0] == "restart_unit"]
        if units:
            self._try(["the drop-ins"], self._remove_drop_ins, *units)
        for kinds in ORDER:
            for entry in reversed(entries):
                if entry[0] in kinds:
                    self.done.append(entry)
                    self._try(entry, self._undos[entry[0]], *entry[1:])

    def check_restarts(self) -> None:
        if self._checks:
            time.sleep(SETTLING_SECONDS)
        for name, is_running_again in self._checks.items():
            with suppress(OSError):
                if await_that(is_running_again, SETTLING_SECONDS):
                    continue
            self.failures.append(f"{name} was started, but is not running")

    def _try(self, entry: list[str], undo: Callable[..., object], *words: str) -> None:
        with self._journal.unless_terminating():
            try:
                undo(*words)
            except (ChangeError, OSError) as error:
                self.failures.append(f"Could not undo {' '.join(entry)}: {error}")

    def _end_idle_processes(self, root: str) -> None:
        """A quiet Sidekiq has to exit before it can be replaced.

        A suspended launcher would start a worker that the restart then cuts short, and has no work of its own left.
        """
        tree = self._look()
        family = tree.family(tree.by_id[root]) if root in tree.by_id else []
        marks = self._state.marks()
        quiet = [
            each
            for each in family
            if tree.program(each).idle_title and f"{each.id}.{tree.program(each).signal}" in marks
        ]
        for each in quiet:
            send(each.id, tree.program(each).last_call_signal)
        await_that(lambda: not any(is_running(each.id) for each in quiet), tree.settings.last_call)
        for each in family:
            if (
                each.is_suspended
                and self._journal.has("suspend", each.id)
                and not self._journal.has("restart_loop", each.id)
            ):
                send(each.id, "KILL")

    def _remove_drop_ins(self, *units: str) -> None:
        """A command that was killed may have removed them, and not told systemd."""
        for unit in units:
            for name in (DROP_IN, IDLE_START, START_GUARD):
                with suppress(FileNotFoundError):
                    os.remove(f"{FOLDER}/{unit}.d/{name}")
            with suppress(OSError):
                os.rmdir(f"{FOLDER}/{unit}.d")
        systemctl(self._systemd, "daemon-reload")

    def wake(self, process_id: str) -> None:
        for entry in self._journal.entries():
            if entry[0] == "reader" and entry[2] == process_id:
                kill_group(entry[1])
        # A later drain must not take a launcher for one that has already had its turn.
        self._state.once.remove(process_id + ".woken")
        send(process_id, "CONT")

    def _restore_unit(self, name: str, earlier_state: str, kind: str) -> None:
        """The drop-in has gone by now, but the unit may have ended while it was there."""
        unit = self._journal.unit(name)
        if unit.is_loaded and unit.sub_state != earlier_state:
            if kind == "job" and unit.sub_state == "exited":
                systemctl(self._systemd, "stop", "--job-mode=ignore-requirements", "--", name)
            elif kind == "service" and unit.sub_state in ("exited", "dead", "failed"):
                self._restart_alone(name)

    def _restart_unit(self, _: str, name: str, start_times: str) -> None:
        unit = self._journal.unit(name)
        if unit.is_loaded and (unit.start_times == start_times or not unit.is_running):
            self._restart_alone(name)

    def _end_idle_start(self, name: str) -> None:
        main = self._look().by_pid.get(self._journal.unit(name).main_pid)
        if main and main.belongs_to_a_drain:
            self._restart_alone(name)

    def _restart_alone(self, name: str) -> None:
        """A plain restart would spread to the units that need this one."""

        def is_running_again() -> bool:
            """A worker may do one job and exit, for systemd to start it again."""
            unit = self._journal.unit(name)
            return unit.state == "active" or (unit.is_running and unit.last_exit in (None, Exit()))

        if self.leaves_stopped and not self._journal.unit(name).is_running:
            return
        self._checks[name] = is_running_again
        systemctl(self._systemd, "restart", "--job-mode=ignore-requirements", "--", name)
        log.report(f"Restarted {name}")

    def _restart_container(self, root: str, container: str) -> None:
        details = ask_docker("GET", container + "/json")
        if details and (is_running(root) or not details["State"]["Running"]):
            name = "container " + details["Name"].lstrip("/")
            ask_docker("POST", container + "/restart?t=5")
            self._checks[name] = lambda: bool((ask_docker("GET", container + "/json") or details)["State"]["Pid"])
            log.report(f"Restarted {name}")

    def _restore_policy(self, container: str, policy: str) -> None:
        details = ask_docker("GET", container + "/json")
        if details:
            ask_docker("POST", container + "/update", '{"RestartPolicy":' + policy + "}")
            if not details["State"]["Running"] and ("always" in policy or "unless-stopped" in policy):
                ask_docker("POST", container + "/start")

    def _restart_under_supervisord(self, root: str, supervisor_id: str, socket: str, name: str) -> None:
        """It may have restarted the program by itself."""
        supervisor = self._look().by_id.get(supervisor_id)
        if supervisor:
            self.wake(supervisor_id)
            if is_running(root):
                order_supervisord(supervisor, socket, "stopProcess", name)
            await_that(lambda: not is_running(root) and root not in self._look().snapshot.exits, REPLACEMENT_SECONDS)
            if not order_supervisord(supervisor, socket, "startProcess", name):
                raise ChangeError("supervisord did not start it")
            self._checks[name] = lambda: (
                not re.search(
                    "'(FATAL|BACKOFF|STOPPED)'", str(call_supervisord(supervisor, socket, "getProcessInfo", name))
                )
            )
            log.report(f"Started {name} under supervisord")

    def _restart_under_runit(self, root: str, runsv_id: str) -> None:
        runsv = self._look().by_id.get(runsv_id)
        if runsv:
            self.wake(runsv_id)
            if not order_runit(runsv, "tu" if is_running(root) else "u") or not self._await_new_child(runsv_id, root):
                raise ChangeError("runsv did not start it")
            log.report(f"Started a service under runsv, pid {runsv.pid}")

    def _restart_loop(self, loop: str) -> None:
        if is_running(loop):
            self.wake(loop)
            self._await_new_child(loop, "")
            log.report(f"Let the loop in pid {loop.partition(':')[0]} go on")

    def _await_new_child(self, parent_id: str, old_id: str) -> bool:
        """A drain that follows at once must find the new worker."""

        def has_one() -> bool:
            tree = self._look()
            children = tree.children(tree.by_id[parent_id]) if parent_id in tree.by_id else []
            return any(
                each.id != old_id and not each.is_fork and tree.program(each).role is not Role.PAUSE
                for each in children
            )

        return await_that(has_one, REPLACEMENT_SECONDS)

    def _run_resume_line(self, name: str, user: str = "") -> None:
        """Once the resume line has begun, a drain has to run the quiet line again."""
        state = self._state
        text = state.text(name + ".resume")
        if not text:
            return
        Line(state, name).kill()
        state.remove(name)
        line = Line(state, name + ".resume")
        line.start_once(text, RESUME_LINE_SECONDS, user)
        await_that(lambda: not line.is_running, RESUME_LINE_SECONDS + 1)
        for each in [f"A resume line exited with {line.status or 'a signal'}", *line.output()]:
            log.report(each)
        state.remove(*([name + ".resume"] if line.status == "0" else []), name + ".resume.id")
        if line.status != "0":
            raise ChangeError("it failed")
