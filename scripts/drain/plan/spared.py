"""An instance that stays keeps serving, so its front ends and servers are spared."""

from __future__ import annotations

from drain.model.catalog import Role
from drain.model.snapshot import Process
from drain.plan.roster import Roster, Stay
from drain.plan.tree import Tree
from drain.plan.values import Member, Way
from drain.plan.ways import way_back


def why_it_serves(tree: Tree, process: Process) -> str:
    """Returns nothing for a process that may do background work, or lead to some."""
    program = tree.program(process)
    if program.answers_requests:
        return f"{program.name} answers requests"
    if program.role in (Role.LAUNCHER, Role.SUPERVISOR) or program.starts_nothing:
        reasons = [(why_it_serves(tree, each), tree.program(each).does_no_work) for each in tree.children(process)]
        only_serves = all(reason or does_no_work for reason, does_no_work in reasons)
        return next((reason for reason, _ in reasons if reason and only_serves), "")
    if program.role is not Role.RUNTIME:
        return ""
    listeners = tree.listeners(process)
    if listeners:
        return f"{process.name} listens on {' '.join(listeners)}"
    # Beanstalk's web process may still be starting, and listen on nothing yet.
    return f"{process.name} runs in web.service" if process.unit == "web.service" else ""


class Sparing(Stay):
    """A quiet spares the servers. A deploy also spares the workers that could not be brought back."""

    def __init__(self, left_out: frozenset[str], roots: frozenset[str]) -> None:
        self._left_out = left_out
        self._roots = roots

    def spares(self, tree: Tree, process: Process) -> str:
        return "it could not be brought back" if process.id in self._left_out else why_it_serves(tree, process)

    def way_back(self, roster: Roster, member: Member) -> Way:
        """One that is journalled already has no entry."""
        line = roster.tree.lineage(roster.tree.by_id[member.id])
        return Way() if any(each.id in self._roots for each in line) else way_back(roster, member)


class Resuming(Sparing):
    """A resume spares all that its quiet has not told."""

    def __init__(self, roots: frozenset[str]) -> None:
        super().__init__(frozenset(), roots)

    def is_told(self, tree: Tree, process: Process) -> bool:
        return any(each.id in self._roots for each in tree.lineage(process))

    def spares(self, tree: Tree, process: Process) -> str:
        return "" if self.is_told(tree, process) else "it was not told"
