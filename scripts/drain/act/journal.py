"""Each change to an instance that stays is written down before it is made, and is not made if it cannot be written.

An entry is the kind of change, and the words that its undo needs.
"""

from __future__ import annotations

import json
from contextlib import contextmanager
from typing import Iterator

from drain.act.changes import Changer, start_reader
from drain.act.processes import ChangeError, send
from drain.act.reboot import LASTING_KINDS, forget_for_a_reboot, keep_for_a_reboot
from drain.act.state import USUAL_ROOT, State
from drain.act.supervisord import Calls
from drain.act.timer import detach, keep_script
from drain.act.units import systemctl, write_drop_in
from drain.host.docker import ask_docker
from drain.host.processes import DRAIN_DESCRIPTOR, DRAIN_FILES
from drain.host.supervisord import is_still_awake
from drain.host.systemd import Systemd, has_systemd
from drain.host.watch import await_that
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Unit
from drain.plan.planner import Plan
from drain.plan.spared import service_of, ways_of
from drain.plan.values import Action, Verb
from drain.plan.ways import Way, way_of_unit

START_GUARD = "zzzz-graceful-drain-start.conf"
IDLE_START = "zzzz-graceful-drain-idle.conf"
# The descriptor marks the sleep as ours. The worker that still runs may go on sending its notices.
IDLE_START_SETTINGS = (
    "ExecStart=",
    f"ExecStart=/bin/bash -pc 'exec /bin/sleep infinity {DRAIN_DESCRIPTOR}<{DRAIN_FILES[0]}'",
    "Type=simple",
    "PIDFile=",
    "NotifyAccess=all",
    "WatchdogSec=0",
)
# A drain writes its deadlines before it looks at anything.
DRAIN_SIGN = "deadlines"
SUSPENSION_SECONDS = 5


class HandOver(BaseException):
    """The instance has begun to terminate, so a quiet, a deploy or a resume leaves it to its drain.

    This is no fault, so the loop that outlives every fault lets it pass.
    """


def await_suspension(supervisor_id: str) -> None:
    """The next snapshot would call a supervisord that still seemed to run, and get no answer."""
    await_that(lambda: not is_still_awake(supervisor_id), SUSPENSION_SECONDS)


class Journal(Changer):
    def __init__(self, state: State, systemd: Systemd) -> None:
        super().__init__(state, systemd)
        self.has_timer = False
        self.has_failed = False
        self.calls = Calls()

    def entries(self) -> list[list[str]]:
        return [line.split(" ", 4) for line in self.state.lines("journal")]

    def has(self, *first_words: str) -> bool:
        return any(tuple(entry[: len(first_words)]) == first_words for entry in self.entries())

    def roots(self) -> set[str]:
        return {entry[1] for entry in self.entries() if entry[0].startswith("restart_")}

    def unit(self, name: str) -> Unit:
        """Returns the unit as it is now, which a snapshot may not show."""
        return next(iter(self.systemd.show([name])[name]), Unit(name, is_loaded=False))

    def write_down(self, *words: str) -> None:
        if self.has(*words):
            return
        try:
            self._set_timer()
            if self.state.append("journal", " ".join(words)):
                if words[0] in LASTING_KINDS and has_systemd():
                    keep_for_a_reboot(self.state)
                return
        except OSError:
            pass
        self.has_failed = True
        raise ChangeError(
            "could not write the journal or set the timer that resumes, so some work was not quieted; is a disk full?"
        )

    def _set_timer(self) -> None:
        if not self.has_timer:
            keep_script(self.state)
            open(self.state.file("journal"), "a").close()
            detach(self.state, self.systemd, "timer")
            self.has_timer = True
            self.state.write("clock", self.clock.offset)
            # From now on a drain reads this folder's plan.
            self.state.write("expires", 999999999999)

    def is_terminating(self) -> bool:
        return any(folder.has(DRAIN_SIGN) for folder in self.state.folders())

    @contextmanager
    def unless_terminating(self) -> Iterator[None]:
        """A drain that begins meanwhile waits for the change, so neither misses the other."""
        self.state.write("changing", self.state.own_id)
        try:
            if self.is_terminating():
                raise HandOver
            yield
        finally:
            self.state.write("changing", "none")

    def make(self, action: Action, plan: Plan) -> None:
        if self.is_terminating():
            raise HandOver
        roster, subject = plan.roster, action.subject
        if action.verb is Verb.PROTECT_UNIT and not self.has("drop_in", subject):
            # A unit that runs one job is not started again when it has ended, since its timer will do that.
            unit = roster.tree.unit(subject)
            is_job = unit.type == "oneshot" or any(each.endswith(".timer") for each in unit.triggers)
            self.write_down("drop_in", subject, unit.sub_state, "job" if is_job else "service")
        elif action.verb is Verb.PROTECT_CONTAINER and not self.has("policy", subject):
            self._keep_policy(subject, action.words[0])
        elif action.verb is Verb.SUSPEND:
            self._keep_programs(plan, subject)
            self.write_down("suspend", subject)
        elif action.verb is Verb.TELL and action.words[0] != NO_SIGNAL:
            self._note_way(ways_of(plan)[subject], roster.members[subject].name)
            self.state.append("services", service_of(roster.tree, roster.tree.by_id[subject]))
        elif action.verb is Verb.STOP_UNIT:
            main = roster.tree.by_id.get(roster.units[subject].main)
            self._note_way(way_of_unit(roster, main) if main else Way(refusal="its work runs outside it"), subject)
            for trigger in action.words:
                if self.unit(trigger).is_running:
                    self.write_down("trigger", trigger)
        if action.verb is Verb.READ_OUTPUT:
            for descriptor in action.words:
                reader = start_reader(subject, descriptor)
                if reader:
                    self.write_down("reader", reader, subject)
        elif action.verb is not Verb.DISARM:
            super().make(action, plan)
        if action.verb is Verb.SUSPEND and subject in self.calls.open:
            await_suspension(subject)

    def connect_to_suspended(self, plan: Plan, supervisor_id: str) -> None:
        """A supervisord that an earlier command suspended runs for just as long as it takes to accept a connection."""
        send(supervisor_id, "CONT")
        self._keep_programs(plan, supervisor_id)
        send(supervisor_id, "STOP")
        await_suspension(supervisor_id)

    def _keep_policy(self, container: str, name: str) -> None:
        """A snapshot's containers may be old, so the policy is read just before it is changed."""
        try:
            details = ask_docker("GET", container + "/json")
        except OSError as error:
            raise ChangeError(f"could not read the restart policy of container {name}: {error}") from None
        if details:
            policy = json.dumps(details["HostConfig"]["RestartPolicy"], separators=(",", ":"))
            self.write_down("policy", container, policy)

    def _keep_programs(self, plan: Plan, process_id: str) -> None:
        """A suspended supervisord cannot answer, so its programs are noted beforehand."""
        programs = plan.roster.tree.snapshot.programs.get(process_id, {})
        if programs:
            lines = [f"{pid} {socket} {name}" for pid, (socket, name) in programs.items()]
            self.state.write(process_id + ".programs", "\n".join(["", *lines]))
            self.calls.prepare(plan.roster.tree.by_id[process_id], next(iter(programs.values()))[0])

    def _note_way(self, way: Way, name: str) -> None:
        if way.refusal:
            raise ChangeError(f"{name} was not quieted: {way.refusal}")
        if way.entry and way.entry[1] not in self.roots():
            self.write_down(*way.entry)

    def allows_line(self, quiet: str, resume: str, user: str) -> bool:
        """The lines are kept beside the journal, since the script that resumes may have other steps."""
        if self.is_terminating():
            raise HandOver
        if resume and not self.state.quiet_line(quiet):
            name = f"{len(self.entries())}.line"
            self.state.write(name + ".resume", resume)
            self.write_down("line", name, user)
            self.state.write(name, quiet)
        return bool(resume)

    def guard_start(self, unit: str) -> None:
        """If a drain begins, systemd skips the deploy's start of this unit."""
        self.write_down("start_guard", unit)
        write_drop_in(unit, [f"ConditionPathExistsGlob=!{USUAL_ROOT}/*/{DRAIN_SIGN}"], START_GUARD, "Unit")

    def keep_idle(self, units: set[str]) -> None:
        """Whoever starts one of these units starts an endless sleep, so that it is active and has a pid but no job."""
        new = sorted(each for each in units if not self.has("idle_start", each))
        for unit in new:
            self.write_down("idle_start", unit)
            write_drop_in(unit, IDLE_START_SETTINGS, IDLE_START)
        if new:
            systemctl(self.systemd, "daemon-reload")

    def forget(self) -> None:
        """With nothing left to undo, a later drain must find no trace of this quiet."""
        with self.unless_terminating():
            forget_for_a_reboot(self.systemd)
            self.state.remove("expires")
            self.state.once.remove(*self.state.once.names())
            self.state.known_marks.clear()
            kept = {"queue", "changing", "timer.log", *(["revived", "script"] if self.state.has("revived") else [])}
            self.state.remove(*set(self.state.names()) - kept)
