"""Reads the instance until a plan has all that it asks for. A probe and a drain both get their plans here."""

from __future__ import annotations

from typing import Callable, TypeVar

from drain.host.reader import Reader
from drain.model.settings import Settings
from drain.model.snapshot import Question, Snapshot
from drain.plan.planner import Plan, make_plan
from drain.plan.roster import Stay
from drain.plan.tree import Tree
from drain.plan.values import Memory, Situation

Result = TypeVar("Result")


class Survey:
    def __init__(self, settings: Settings, reader: Reader) -> None:
        self.settings = settings
        self.reader = reader
        self._questions: frozenset[Question] = frozenset()

    def plan(self, memory: Memory, situation: Situation, stay: Stay | None = None) -> Plan:
        def attempt(snapshot: Snapshot) -> tuple[Plan, frozenset[Question]]:
            plan = make_plan(snapshot, self.settings, memory, situation, stay)
            return plan, plan.questions

        return self._answer(attempt)

    def ask(self, question: Callable[[Tree], Result]) -> Result:
        def attempt(snapshot: Snapshot) -> tuple[Result, frozenset[Question]]:
            tree = Tree(snapshot, self.settings)
            return question(tree), frozenset(tree.questions)

        return self._answer(attempt)

    def _answer(self, attempt: Callable[[Snapshot], tuple[Result, frozenset[Question]]]) -> Result:
        """The last plan's questions are answered at once, since the next has mostly the same."""
        asked = self._questions
        snapshot = self.reader.take_snapshot(asked)
        while True:
            result, self._questions = attempt(snapshot)
            unanswered = frozenset(each for each in self._questions - asked if each.needs_answer)
            if not unanswered:
                return result
            snapshot, asked = self.reader.answer(snapshot, unanswered), asked | unanswered
