"""Makes the changes that a plan asks for."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import Callable

from drain.act.processes import BASH, ChangeError, send, start
from drain.act.state import State
from drain.act.units import systemctl, write_drop_in
from drain.host.docker import ask_docker
from drain.host.supervisors import pm2_home
from drain.host.systemd import Systemd
from drain.host.unix_socket import connect
from drain.model.log import log
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import pid_of
from drain.plan.planner import Plan
from drain.plan.units import NO_RESTART
from drain.plan.values import Action, Verb

OUTPUT_LOG = "/var/log/graceful-drain-output.log"


class Changer:
    """It keeps no journal, since a terminating instance never works again."""

    def __init__(self, state: State, systemd: Systemd) -> None:
        self.state = state
        self.systemd = systemd
        self.protected_units: list[str] = []

    def allows(self, action: Action, plan: Plan) -> bool:
        return True

    def allows_line(self, quiet: str, resume: str, user: str) -> bool:
        return True

    def note_reader(self, reader_id: str, launcher_id: str) -> None:
        """A program has begun to read a suspended launcher's output."""

    def apply(self, plan: Plan) -> dict[Action, str]:
        """Returns the actions that failed, each with the reason."""
        makers: dict[Verb, Callable[[Action, Plan], None]] = {
            Verb.PROTECT_UNIT: lambda action, _: write_drop_in(action.subject, action.words),
            Verb.PROTECT_CONTAINER: self._protect_container,
            Verb.DISARM: self._disarm_pm2,
            Verb.SUSPEND: lambda action, _: self._pass_on(action, "STOP"),
            Verb.READ_OUTPUT: self._read_output,
            Verb.TELL: self._tell,
            Verb.WAKE: lambda action, _: self._pass_on(action, "CONT"),
            Verb.STOP_UNIT: self._stop_unit,
            Verb.STOP_CONTAINER: self._stop_container,
        }
        failures = {}
        for verb in Verb:
            made = []
            for action in (each for each in plan.actions if each.verb is verb):
                try:
                    if self.allows(action, plan):
                        makers[verb](action, plan)
                        made.append(action)
                except ChangeError as error:
                    failures[action] = str(error)
            if verb is Verb.PROTECT_UNIT and made:
                failures.update(self._reload(made))
        return failures

    def _reload(self, actions: list[Action]) -> dict[Action, str]:
        units = [each.subject for each in actions]
        self.protected_units += units
        try:
            systemctl(self.systemd, "daemon-reload")
        except ChangeError as error:
            return {actions[0]: str(error)}
        log.progress("Turned off the restarts and kills of " + " ".join(units))
        return {}

    def _protect_container(self, action: Action, plan: Plan) -> None:
        try:
            ask_docker("POST", action.subject + "/update", '{"RestartPolicy":{"Name":"no"}}')
        except OSError as error:
            raise ChangeError(f"could not turn off the restarts of container {action.words[0]}: {error}") from None

    def _stop_container(self, action: Action, plan: Plan) -> None:
        """A new restart policy would not cancel a start that is due. One that has just begun is drained as usual."""
        with suppress(OSError):
            ask_docker("POST", action.subject + "/stop?t=-1")
            log.progress(f"{plan.roster.tree.settings.step(action.step).label}: stopping {action.subject}")

    def _disarm_pm2(self, action: Action, plan: Plan) -> None:
        """pm2 gets the notice that `pm2 kill` begins with. The reply to a second call shows that it has arrived."""
        daemon = plan.roster.tree.by_id[action.subject]
        message = b""
        for method in ("notifyKillPM2", "getVersion"):
            parts = ("j:" + json.dumps({"type": "call", "method": method, "args": [{}]}), "s:drain")
            message += b"\x12" + b"".join(len(part).to_bytes(4, "big") + part.encode() for part in parts)
        with suppress(OSError), connect(pm2_home(daemon) + "/rpc.sock", daemon.user) as connection:
            connection.sendall(message)
            if connection.recv(1):
                log.progress(action.note)
                return
        # The plan then suspends it, so this is no fault.
        raise ChangeError("")

    def _pass_on(self, action: Action, signal: str) -> None:
        if send(action.subject, signal) and action.note:
            log.once(action.note)

    def _read_output(self, action: Action, plan: Plan) -> None:
        """tee goes on reading when the log cannot be written."""
        for descriptor in action.words:
            with suppress(OSError):
                pipe = os.open(f"/proc/{pid_of(action.subject)}/fd/{descriptor}", os.O_RDONLY | os.O_NONBLOCK)
                try:
                    os.set_blocking(pipe, True)
                    reader = start([BASH, "-c", 'umask 077; exec tee -a "$0"', OUTPUT_LOG], source=pipe)
                finally:
                    os.close(pipe)
                self.note_reader(reader, action.subject)

    def _tell(self, action: Action, plan: Plan) -> None:
        is_suspended = plan.roster.tree.by_id[action.subject].is_suspended
        self.tell_once(action.subject, action.words[0], plan.roster.tree.settings.step(action.step).label, is_suspended)

    def tell_once(self, process_id: str, signal: str, label: str, is_suspended: bool) -> None:
        """A second TERM makes Celery and others drop their work. A suspended process would never act on the first."""
        if signal != NO_SIGNAL and self.state.mark(f"{process_id}.{signal}") and send(process_id, signal):
            log.progress(f"{label}: sent {signal} to pid {pid_of(process_id)}")
            if is_suspended and signal != "STOP":
                send(process_id, "CONT")

    def _stop_unit(self, action: Action, plan: Plan) -> None:
        is_named = not plan.roster.situation.instance_stays and not plan.roster.tree.settings.step(action.step).guesses
        alone = [] if is_named else ["--job-mode=ignore-requirements"]
        systemctl(self.systemd, "stop", "--no-block", *alone, "--", action.subject, *action.words)
        log.progress(f"{plan.roster.tree.settings.step(action.step).label}: stopping {action.subject}")

    def give_stops_back(self, plan: Plan) -> None:
        """A unit that still has an idle process gets its own stop back, or the shutdown and the user's lines would
        hang.

        A suspended supervisor cannot answer its ExecStop, and would restart its programs if it were woken for that. So
        it gets systemd's own signal, which it reads before it sees their exits. supervisord would still start a program
        that was between two starts, so one that has nothing left to stop is killed.
        """
        tree = plan.roster.tree
        running = {name: tree.tops_of(name) for name in self.protected_units if tree.tops_of(name)}
        self.protected_units = []
        for name, tops in running.items():
            is_held = any(
                plan.roster.is_marked(each.id, "restarter") and each not in tree.running("pm2") for each in tops
            )
            is_empty = all(each in tree.running("supervisord") and not tree.children(each) for each in tops)
            kill = ["KillSignal=SIGKILL"] if is_empty else []
            write_drop_in(name, [*NO_RESTART, "ExecStop=", *kill] if is_held else NO_RESTART)
        if running:
            systemctl(self.systemd, "daemon-reload")
