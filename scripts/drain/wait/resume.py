"""A worker that still has a job is not restarted, so a resume first finishes the drain of what its quiet has told."""

from __future__ import annotations

from functools import partial
from typing import Callable

from drain.act.journal import Journal
from drain.act.undo import Undo
from drain.model.settings import Step
from drain.model.snapshot import Question
from drain.plan.planner import Plan
from drain.plan.spared import Resuming
from drain.plan.tree import Tree
from drain.plan.values import Member, Memory, Part
from drain.wait.account import Account
from drain.wait.chores import Chore
from drain.wait.loop import Loop
from drain.wait.records import recorded_members
from drain.wait.survey import Survey

STEP = Step(1, "resume", {})


def look(survey: Survey, question: Callable[[Tree], object] = lambda _: None) -> Tree:
    """Returns the instance as it is now, with the answers that a question about it needs."""
    asked: frozenset[Question] = frozenset()
    snapshot = survey.reader.take_snapshot(asked)
    while True:
        tree = Tree(snapshot, survey.settings)
        question(tree)
        if tree.questions <= asked:
            return tree
        snapshot, asked = survey.reader.answer(snapshot, frozenset(tree.questions - asked)), asked | tree.questions


class EarlyReturn(Chore):
    """Each unit and container comes back as soon as its own work has ended."""

    def __init__(self, journal: Journal, account: Account, undo: Undo) -> None:
        super().__init__(STEP, journal, account)
        self._journal = journal
        self._undo = undo
        self._last_plan: Plan | None = None

    def advance(self, plan: Plan) -> str:
        if plan is not self._last_plan and plan.progress.active and not plan.actions:
            tree = plan.roster.tree
            busy = [tree.by_id[each] for each in plan.progress.active if each in tree.by_id]
            places = {
                container.id if container else each.unit for each, container in zip(busy, map(tree.container, busy))
            }
            entries = self._journal.entries()
            self._undo.undo(
                [each for each in entries if each[0] in ("restart_unit", "restart_container") and each[2] not in places]
            )
        self._last_plan = plan
        return ""


def await_told_work(
    survey: Survey, journal: Journal, undo: Undo, account: Account, is_interrupted: Callable[[], bool]
) -> str | None:
    """Returns what has outlasted the deadline, or None if the wait was interrupted."""
    survey = Survey(survey.settings._replace(steps=(STEP,)), survey.reader)
    tree, marks = look(survey), journal.state.marks()
    units = {each[2] for each in journal.entries() if each[0] == "restart_unit"}
    recorded = {each.id: each for each in recorded_members(journal.state, STEP.number)}
    # What a worker has left behind is under no root.
    orphans = [each for each in tree.processes if each.id in recorded and not tree.parent(each)]
    left = {each.id for each in orphans if each.id + ".fork" in marks or each.unit in units}
    roots = frozenset(journal.roots() | {each for each in left if recorded[each].part is Part.JOB})
    members = {each.id: each for each in recorded.values() if is_under_a_root(tree, each, roots)}
    loop = Loop(
        survey, journal, account, Memory(members), [EarlyReturn(journal, account, undo)], partial(Resuming, roots=roots)
    )
    return ", ".join(loop.waiting.values()) if loop.wait_for_work(is_interrupted) else None


def is_under_a_root(tree: Tree, member: Member, roots: frozenset[str]) -> bool:
    """The launcher of a zombie is still suspended, and has yet to go on."""
    zombie = tree.snapshot.exits.get(member.id)
    process = tree.by_pid.get(zombie.parent) if zombie else tree.by_id.get(member.id)
    return process is not None and any(each.id in roots for each in tree.lineage(process))
