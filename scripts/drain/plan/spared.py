"""An instance that stays keeps serving, so its front ends and servers are spared."""

from __future__ import annotations

from typing import Iterable

from drain.model.catalog import Role
from drain.model.snapshot import Process, Supervised
from drain.plan.planner import Plan
from drain.plan.roster import Roster, Rules
from drain.plan.steps import PROCFILE_TARGET
from drain.plan.tree import Tree
from drain.plan.units import claim_unit
from drain.plan.values import Action, Member, Part, Reach
from drain.plan.ways import Way, way_back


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


class Sparing(Rules):
    """A quiet spares the servers. A deploy also spares the workers that could not be brought back."""

    def __init__(self, roster: Roster, roots: frozenset[str], left_out: frozenset[str] = frozenset()) -> None:
        super().__init__(roster)
        self._roots = roots
        self._left_out = left_out
        self.reasons: dict[str, str] = {}
        self.ways: dict[str, Way] = {}

    def spares(self, process: Process) -> bool:
        is_left_out = process.id in self._left_out
        self.reasons[process.id] = (
            "it could not be brought back" if is_left_out else why_it_serves(self.roster.tree, process)
        )
        return bool(self.reasons[process.id])

    def claim_the_rest(self) -> Iterable[Action]:
        """Under `auto`, the Procfile's lines and pm2's applications count as workers, whatever they run."""
        roster, tree = self.roster, self.roster.tree
        for step in (each for each in tree.settings.steps if each.type == "auto"):
            for name in tree.unit(PROCFILE_TARGET).parts:
                if name.endswith(".service") and not tree.ignores(name, name[:-8]):
                    claim_unit(roster, step, tree.unit(name), Reach.SUPERVISED)
            for child in (each for daemon in tree.running("pm2") for each in tree.children(daemon)):
                name = tree.snapshot.supervised.get(child.id, Supervised()).name
                if not name.startswith("pm2-") and not tree.ignores(name):
                    roster.claim(step, child, Reach.SUPERVISED)
        return ()

    def is_journalled(self, process: Process) -> bool:
        return any(each.id in self._roots for each in self.roster.tree.lineage(process))

    def held_back(self, busy: list[Member]) -> set[str]:
        """Every member is known by now, so this also finds their ways back."""
        for member, process in self.roster.live():
            if member.part is Part.WORKER:
                self.ways[member.id] = Way() if self.is_journalled(process) else way_back(self.roster, member)
        return set()


class Resuming(Sparing):
    """A resume spares all that its quiet has not told."""

    def spares(self, process: Process) -> bool:
        return not self.is_journalled(process)


def ways_of(plan: Plan) -> dict[str, Way]:
    return plan.rules.ways if isinstance(plan.rules, Sparing) else {}


def left_running(plan: Plan) -> list[tuple[Process, str]]:
    """Returns the topmost of the processes that a step found and that were spared, each with the reason."""
    tree, reasons = plan.roster.tree, plan.rules.reasons if isinstance(plan.rules, Sparing) else {}
    spared = [each for each in tree.processes if reasons.get(each.id)]
    return [(each, reasons[each.id]) for each in spared if tree.parent(each) not in spared]
