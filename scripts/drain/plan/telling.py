"""Each worker is told once, when its turn has come, and after whatever could restart or kill it has been taken away."""

from __future__ import annotations

from typing import Iterator

from drain.model.catalog import Role
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process
from drain.plan.launchers import exposed_programs, is_protected, keep_from_killing
from drain.plan.order import goes_before
from drain.plan.progress import Progress, told_at
from drain.plan.roster import Roster
from drain.plan.tree import orchestrator_of
from drain.plan.units import protect_unit
from drain.plan.values import Action, Handler, Member, Part, Verb

# An unknown program that listens may be a queue worker, with a connection for its metrics that never closes.
UNKNOWN_SERVER_SECONDS = 60
# Another hook's step, or an earlier version of this script, may have chosen another of these.
STOP_SIGNALS = ("TERM", "INT", "QUIT")


def has_had_a_stop_signal(roster: Roster, process_id: str) -> bool:
    return any(roster.is_marked(process_id, each) for each in STOP_SIGNALS)


def protections(roster: Roster, turns: set[int]) -> Iterator[Action]:
    tree = roster.tree
    for name, claim in sorted(roster.units.items()):
        if name.endswith(".service") and (claim.step in turns if claim.stops_itself else tree.tops_of(name)):
            yield from protect_unit(roster, claim.step, name)
    for member, process in roster.live():
        if not is_protected(roster, member):
            continue
        container = tree.container(process)
        units = [member.unit] if member.unit not in roster.units else []
        if container and not orchestrator_of(container):
            yield Action(Verb.PROTECT_CONTAINER, member.step, container.id, (container.name, container.restart_policy))
            # A unit that runs Docker's client, attached to a container, would start it again too.
            units += [tree.unit_of(each) for each in tree.running("docker-client") if not tree.is_off_limits(each)]
        for name in filter(None, units):
            yield from protect_unit(roster, member.step, name)


class Telling:
    def __init__(self, roster: Roster, progress: Progress, turns: set[int], has_open_front: bool) -> None:
        self._roster = roster
        self._progress = progress
        self._turns = turns
        self._active = [roster.members[each] for each in progress.active]
        is_front_end = (roster.program(each).role is Role.FRONT_END for each in progress.busy)
        self._has_open_front = has_open_front or any(is_front_end)

    def actions(self) -> Iterator[Action]:
        roster, last_call = self._roster, self._roster.situation.last_call
        for member, process in roster.live():
            told = told_at(roster, member)
            if member.part is Part.LAUNCHER:
                yield from self._progress.launchers[member.id].actions(self._progress.has_busy_child(member))
            elif member.part is Part.JOB:
                # The released script may have been killed in the moment for which it suspended a job.
                if process.is_suspended and roster.is_marked(member.id, "frozen"):
                    yield Action(Verb.WAKE, member.step, member.id)
            elif last_call and (told is None or (told < last_call and roster.program(member).last_call_signal)):
                # A worker that starts now would take the jobs that have just been put back.
                signal = "STOP" if roster.tree.is_booting(process) else roster.program(member).last_call_signal
                yield self._tell(member, signal or member.signal)
            elif told is not None:
                yield from keep_from_killing(roster, member, process, roster.tree.now - told)
            elif self._is_ready(member, process):
                if self._is_known_to_be_idle(member, process):
                    roster.mark(member.id, "idle")
                for each in exposed_programs(roster, member, process):
                    roster.mark(each.id, "exposed")
                yield self._tell(member, NO_SIGNAL if has_had_a_stop_signal(roster, member.id) else member.signal)

    def _tell(self, worker: Member, signal: str) -> Action:
        roster = self._roster
        if worker.unit and roster.tree.unit(worker.unit).state == "deactivating":
            # systemd has signalled the processes of a unit that it is stopping. A unit may also say so of itself.
            others = (each for each in roster.members.values() if each.unit == worker.unit and each.id != worker.id)
            if not any(roster.is_marked(each.id, each.signal) for each in [worker, *others]):
                signal = NO_SIGNAL
        return Action(Verb.TELL, worker.step, worker.id, (signal,))

    def _is_ready(self, worker: Member, process: Process) -> bool:
        roster = self._roster
        if worker.step not in self._turns or roster.tree.is_booting(process):
            return False
        if any(goes_before(roster, each, worker) for each in self._active if each.id != worker.id):
            return False
        if not worker.is_server:
            return True
        if self._has_open_front:
            return False
        if not roster.tree.requests_to(process):
            return True
        may_be_a_worker = (
            not roster.program(worker).is_workload and worker.signal != NO_SIGNAL and worker.unit != "web.service"
        )
        return may_be_a_worker and roster.seconds_since(worker.id, "requests") >= UNKNOWN_SERVER_SECONDS

    def _is_known_to_be_idle(self, worker: Member, process: Process) -> bool:
        roster = self._roster
        if worker.is_server and roster.program(worker).is_workload:
            return True
        if worker.handler is Handler.SURE or not roster.parts(roster.step(worker)).is_behind_front_end():
            return False
        return bool(roster.tree.listeners(process)) and not roster.tree.requests_to(process)
