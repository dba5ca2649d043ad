"""Each worker is told once, when its turn has come, and after whatever could restart or kill it has been taken away."""

from __future__ import annotations

from typing import Iterator

from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process, pid_of
from drain.plan.launchers import exposed_programs, is_protected, keep_from_killing
from drain.plan.progress import Progress
from drain.plan.roster import Roster
from drain.plan.units import protect_unit
from drain.plan.values import Action, Handler, Member, Part, Verb

# An unknown program that listens may be a queue worker, with a connection for its metrics that never closes.
UNKNOWN_SERVER_SECONDS = 60
# Another hook's step, or an earlier version of this script, may have chosen another of these.
STOP_SIGNALS = ("TERM", "INT", "QUIT")


def has_had_a_stop_signal(roster: Roster, process_id: str) -> bool:
    return any(roster.is_marked(process_id, each) for each in STOP_SIGNALS)


def protections(roster: Roster) -> Iterator[Action]:
    tree = roster.tree
    for name, claim in sorted(roster.units.items()):
        if name.endswith(".service") and (claim.step in roster.turns if claim.stops_itself else tree.tops_of(name)):
            yield from protect_unit(roster, claim.step, name)
    for member, process in roster.live():
        # uWSGI's master would start a daemon that it has attached again. Its workers serve without it.
        if member.program == "uwsgi" and roster.step(member).guesses and not process.is_suspended:
            children = [roster.members[each.id] for each in tree.children(process) if each.id in roster.members]
            if any(map(roster.leads_to_worker, children)):
                yield Action(Verb.SUSPEND, member.step, member.id)
        if not is_protected(roster, member):
            continue
        container = tree.container(process)
        units = [member.unit] if member.unit not in roster.units else []
        if container and not container.orchestrator:
            yield Action(Verb.PROTECT_CONTAINER, member.step, container.id, (container.name,))
            # A unit that runs Docker's client, attached to a container, would start it again too.
            units += [tree.unit_of(each) for each in tree.running("docker-client") if not tree.is_off_limits(each)]
        for name in filter(None, units):
            yield from protect_unit(roster, member.step, name)


class Telling:
    def __init__(self, roster: Roster, progress: Progress, has_open_front: bool) -> None:
        self.roster = roster
        self._progress = progress
        self._active = [roster.members[each] for each in progress.active]
        self._has_open_front = has_open_front
        self._held_back = roster.rules.held_back(progress.busy)

    def actions(self) -> Iterator[Action]:
        roster, last_call = self.roster, self.roster.situation.last_call
        for member, process in roster.live():
            told = roster.told_at(member)
            if member.part is Part.LAUNCHER:
                continue
            if member.part is Part.JOB:
                # The released script may have been killed in the moment for which it suspended a job.
                if process.is_suspended and roster.is_marked(member.id, "frozen"):
                    yield Action(Verb.WAKE, member.step, member.id)
            elif last_call and (told is None or (told < last_call and roster.program(member).last_call_signal)):
                # A worker that starts now would take the jobs that have just been put back.
                signal = "STOP" if roster.tree.is_booting(process) else roster.program(member).last_call_signal
                yield from self._tell(member, signal or member.signal)
            elif told is not None:
                if member.signal != NO_SIGNAL:
                    yield from keep_from_killing(roster, member, process, roster.tree.now - told)
            elif self._is_ready(member, process):
                if self._is_known_to_be_idle(member, process):
                    roster.mark(member.id, "idle")
                elif member.signal == "INT":
                    roster.times[member.parent, "INT"] = roster.tree.now
                for each in exposed_programs(roster, member, process):
                    roster.mark(each.id, "exposed")
                yield from self._tell(member, NO_SIGNAL if has_had_a_stop_signal(roster, member.id) else member.signal)
        # What a launcher gets may depend on which workers are told now.
        for member_id, launcher in self._progress.launchers.items():
            yield from launcher.actions(self._progress.has_busy_child(roster.members[member_id]))

    def _tell(self, worker: Member, signal: str) -> Iterator[Action]:
        roster = self.roster
        if roster.is_told_by_its_unit(worker):
            signal = NO_SIGNAL
            yield Action(Verb.STOP_UNIT, worker.step, worker.unit, roster.tree.unit(worker.unit).triggers)
        elif worker.unit and roster.tree.unit(worker.unit).state == "deactivating":
            # systemd has signalled the processes of a unit that it is stopping. A unit may also say so of itself.
            in_unit = (each for each in roster.members.values() if each.unit == worker.unit)
            if not any(roster.is_marked(each.id, each.signal) for each in in_unit):
                signal = NO_SIGNAL
        yield Action(Verb.TELL, worker.step, worker.id, (signal,))

    def _is_ready(self, worker: Member, process: Process) -> bool:
        roster = self.roster
        if worker.step not in roster.turns or worker.id in self._held_back or roster.tree.is_booting(process):
            return False
        if any(goes_before(roster, each, worker) for each in self._active if each.id != worker.id):
            return False
        if not worker.is_server:
            return True
        if self._has_open_front:
            return False
        if not roster.tree.requests_to(process, worker.addresses):
            return True
        may_be_a_worker = not worker.is_web and worker.signal != NO_SIGNAL
        return may_be_a_worker and roster.seconds_since(worker.id, "requests") >= UNKNOWN_SERVER_SECONDS

    def _is_known_to_be_idle(self, worker: Member, process: Process) -> bool:
        roster = self.roster
        step = roster.step(worker)
        if worker.is_web:
            return worker.handler is not Handler.SURE or roster.program(worker).is_workload
        if worker.handler is Handler.SURE or step.guesses or not roster.parts(step).is_behind_front_end():
            return False
        addresses = roster.tree.listeners(process)
        return bool(addresses) and not roster.tree.requests_to(process, addresses)


def goes_before(roster: Roster, first: Member, second: Member) -> bool:
    """The second is a worker that still runs."""
    if first.part is Part.WORKER and second.id in (each.id for each in roster.above(first)):
        return True
    job, container = roster.tree.by_id.get(first.id), roster.tree.first_in_container.get(pid_of(second.id))
    if job and container and first.part is Part.JOB and not first.parent:
        # Its exit would end what `docker exec` has started.
        return roster.tree.container(job) is container
    if first.beside == second.id:
        # Its exit would end the container, and its neighbour with that.
        return bool(container) and not (roster.stays_up(second) or waits_for_its_neighbour(roster, first, second))
    return second.beside == first.id and waits_for_its_neighbour(roster, second, first)


def waits_for_its_neighbour(roster: Roster, sibling: Member, worker: Member) -> bool:
    """An unknown program may be a sidecar. But a server goes last under `auto`, and where its exit ends a container."""
    own, other = roster.tree.by_id.get(sibling.id), roster.tree.by_id.get(worker.id)
    if roster.program(sibling).takes_jobs or sibling.part is Part.LAUNCHER or not own or not other:
        return False
    goes_last = roster.step(worker).finds_work_itself or other.pid in roster.tree.first_in_container
    return own.command != other.command and not (goes_last and roster.program(worker).answers_requests)
