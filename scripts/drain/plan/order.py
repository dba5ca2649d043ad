"""Which workers must have finished before another is told."""

from __future__ import annotations

from drain.plan.roster import Roster
from drain.plan.values import Member, Part


def goes_before(roster: Roster, first: Member, second: Member) -> bool:
    """The second is a worker that still runs."""
    if first.part is Part.WORKER and second.id in (each.id for each in roster.above(first)):
        return True
    if first.beside == second.id:
        return not waits_for_its_neighbour(roster, first, second) and ends_its_container(roster, second)
    return second.beside == first.id and waits_for_its_neighbour(roster, second, first)


def ends_its_container(roster: Roster, worker: Member) -> bool:
    process = roster.tree.by_id.get(worker.id)
    return process is not None and process.pid in roster.tree.first_in_container and not roster.stays_up(worker)


def waits_for_its_neighbour(roster: Roster, sibling: Member, worker: Member) -> bool:
    """An unknown program may be a sidecar. But a server goes last under `auto`, and where its exit ends a container."""
    own, other = roster.tree.by_id.get(sibling.id), roster.tree.by_id.get(worker.id)
    if roster.program(sibling).takes_jobs or sibling.part is Part.LAUNCHER or not own or not other:
        return False
    goes_last = roster.step(worker).finds_work_itself or other.pid in roster.tree.first_in_container
    return own.command != other.command and not (goes_last and roster.program(worker).answers_requests)
