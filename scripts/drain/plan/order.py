"""Which workers must have finished before another is told."""

from __future__ import annotations

import re

from drain.model.catalog import Role
from drain.plan.roster import Roster
from drain.plan.tree import COMPOSE_SERVICE
from drain.plan.values import Member, Part


def goes_before(roster: Roster, first: Member, second: Member) -> bool:
    """The second is a worker that still runs."""
    if first.part is Part.WORKER and second.id in (each.id for each in roster.above(first)):
        return True
    if first.beside == second.id:
        return not waits_for_its_neighbour(roster, first, second) and ends_its_container(roster, second)
    if second.beside == first.id:
        return waits_for_its_neighbour(roster, second, first)
    return (
        roster.step(second).type == "docker"
        and first.part is Part.WORKER
        and container_goes_before(roster, first, second)
    )


def ends_its_container(roster: Roster, worker: Member) -> bool:
    process = roster.tree.by_id.get(worker.id)
    return process is not None and process.pid in roster.tree.first_in_container and not roster.stays_up(worker)


def waits_for_its_neighbour(roster: Roster, sibling: Member, worker: Member) -> bool:
    """An unknown program may be a sidecar. But a container ends with its first process, so a server there goes last."""
    own, other = roster.tree.by_id.get(sibling.id), roster.tree.by_id.get(worker.id)
    if roster.program(sibling).takes_jobs or sibling.part is Part.LAUNCHER or not own or not other:
        return False
    is_first_server = other.pid in roster.tree.first_in_container and roster.program(worker).answers_requests
    return own.command != other.command and not is_first_server


def container_goes_before(roster: Roster, first: Member, second: Member) -> bool:
    """Work goes before what it depends on.

    An unknown program may be a sidecar, so it waits for the known queue workers, and one that listens waits for all
    that do not. Compose's depends_on adds to that.
    """
    tree, early, late = roster.tree, roster.program(first), roster.program(second)
    if late.role in (Role.WORKER, Role.FRONT_END) or early.answers_requests or first.is_server:
        return False
    own, other = (tree.container(tree.by_id[each.id]) if each.id in tree.by_id else None for each in (first, second))
    if own == other:
        return False
    if not late.is_workload and (early.is_workload or second.is_server):
        return True
    needs = re.findall(r"(?:^|,)([^,:]+)", own.labels.get("com.docker.compose.depends_on", "")) if own else []
    return other is not None and other.labels.get(COMPOSE_SERVICE) in needs
