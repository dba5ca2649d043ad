"""Makes the changes that a plan asks for."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from itertools import groupby

from drain.act.processes import BASH, ChangeError, send, start
from drain.act.state import State
from drain.act.units import systemctl, write_drop_in
from drain.host.docker import ask_docker
from drain.host.supervisors import pm2_home
from drain.host.systemd import Systemd
from drain.host.unix_socket import connect
from drain.model.log import log
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process, pid_of
from drain.plan.planner import Plan
from drain.plan.units import NO_RESTART
from drain.plan.values import Action, Verb

OUTPUT_LOG = "/var/log/graceful-drain-output.log"


class Changer:
    """It keeps no journal, since a terminating instance never works again."""

    def __init__(self, state: State, systemd: Systemd) -> None:
        self.state = state
        self.systemd = systemd
        self.clock = systemd.clock
        self._protected_units: list[str] = []

    def apply(self, plan: Plan) -> dict[Action, str]:
        """Returns the actions that failed, each with the reason. A plan has its actions in the order of their verbs."""
        failures = {}
        for verb, actions in groupby(plan.actions, key=lambda each: each.verb):
            made = []
            for action in actions:
                try:
                    self.make(action, plan)
                    made.append(action)
                except ChangeError as error:
                    failures[action] = str(error)
            if verb is Verb.PROTECT_UNIT and made:
                try:
                    systemctl(self.systemd, "daemon-reload")
                    log.progress("Turned off the restarts and kills of " + " ".join(each.subject for each in made))
                except ChangeError as error:
                    failures[made[0]] = str(error)
        return failures

    def make(self, action: Action, plan: Plan) -> None:
        verb, number, subject, words, note = action
        tree, step = plan.roster.tree, plan.roster.tree.settings.step(number)
        if verb is Verb.PROTECT_UNIT:
            write_drop_in(subject, words)
            self._protected_units.append(subject)
        elif verb is Verb.PROTECT_CONTAINER:
            try:
                ask_docker("POST", subject + "/update", '{"RestartPolicy":{"Name":"no"}}')
            except OSError as error:
                raise ChangeError(f"could not turn off the restarts of container {words[0]}: {error}") from None
        elif verb is Verb.DISARM:
            disarm_pm2(tree.by_id[subject])
            log.progress(note)
        elif verb is Verb.READ_OUTPUT:
            for descriptor in words:
                start_reader(subject, descriptor)
        elif verb is Verb.TELL:
            self.tell_once(subject, words[0], step.label, tree.by_id[subject].is_suspended)
        elif verb is Verb.STOP_UNIT:
            alone = ["--job-mode=ignore-requirements"] if plan.roster.rules.instance_stays or step.guesses else []
            systemctl(self.systemd, "stop", "--no-block", *alone, "--", subject, *words)
            log.progress(f"{step.label}: stopping {subject}")
        elif verb is Verb.STOP_CONTAINER:
            # A new restart policy would not cancel a start that is due. One that has just begun is drained as usual.
            with suppress(OSError):
                ask_docker("POST", subject + "/stop?t=-1")
                log.progress(f"{step.label}: stopping {subject}")
        elif verb in (Verb.SUSPEND, Verb.WAKE) and send(subject, "STOP" if verb is Verb.SUSPEND else "CONT") and note:
            log.once(note)

    def tell_once(self, process_id: str, signal: str, label: str, is_suspended: bool) -> None:
        """A second TERM makes Celery and others drop their work. A suspended process would never act on the first."""
        if signal != NO_SIGNAL and self.state.mark(f"{process_id}.{signal}") and send(process_id, signal):
            log.progress(f"{label}: sent {signal} to pid {pid_of(process_id)}")
            if is_suspended and signal != "STOP":
                send(process_id, "CONT")

    def stop_sqsd(self, sqsd: str, unit: str, label: str) -> None:
        """INT is the one signal that sqsd traps."""
        try:
            if unit:
                write_drop_in(unit, NO_RESTART)
                systemctl(self.systemd, "daemon-reload")
        finally:
            self.state.write("paused-sqsd", "stopped")
            self.tell_once(sqsd, "INT", label, is_suspended=False)
            send(sqsd, "CONT")

    def give_stops_back(self, plan: Plan) -> None:
        """A unit that still has an idle process gets its stop back, or the shutdown and the user's lines would hang.

        A suspended supervisor cannot answer its ExecStop, and would restart its programs if it were woken for that. So
        it gets systemd's own signal, which it reads before it sees their exits. supervisord would still start a program
        that was between two starts, so one that has nothing left to stop is killed.
        """
        tree = plan.roster.tree
        units, self._protected_units = [each for each in self._protected_units if tree.tops_of(each)], []
        for unit in units:
            tops = tree.tops_of(unit)
            is_held = any(
                plan.roster.is_marked(each.id, "restarter") and each not in tree.running("pm2") for each in tops
            )
            is_empty = all(each in tree.running("supervisord") and not tree.children(each) for each in tops)
            kill = ["KillSignal=SIGKILL", "SuccessExitStatus=SIGKILL"] if is_empty else []
            write_drop_in(unit, [*NO_RESTART, "ExecStop=", *kill] if is_held else NO_RESTART)
        if units:
            systemctl(self.systemd, "daemon-reload")


def start_reader(process_id: str, descriptor: str) -> str:
    """Returns the reader's id, or nothing. tee goes on reading when the log cannot be written."""
    with suppress(OSError):
        pipe = os.open(f"/proc/{pid_of(process_id)}/fd/{descriptor}", os.O_RDONLY | os.O_NONBLOCK)
        try:
            os.set_blocking(pipe, True)
            return start([BASH, "-c", 'umask 077; exec tee -a "$0"', OUTPUT_LOG], source=pipe)
        finally:
            os.close(pipe)
    return ""


def disarm_pm2(daemon: Process) -> None:
    """pm2 gets the notice that `pm2 kill` begins with. The reply to a second call shows that it has arrived."""
    message = b""
    for method in ("notifyKillPM2", "getVersion"):
        parts = ("j:" + json.dumps({"type": "call", "method": method, "args": [{}]}), "s:drain")
        message += b"\x12" + b"".join(len(part).to_bytes(4, "big") + part.encode() for part in parts)
    with suppress(OSError), connect(pm2_home(daemon) + "/rpc.sock", daemon.user) as connection:
        connection.sendall(message)
        if connection.recv(1):
            return
    # The plan then suspends it, so this is no fault.
    raise ChangeError("")
