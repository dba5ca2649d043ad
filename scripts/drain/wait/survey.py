"""Reads the instance until a plan has all that it asks for. A probe and a drain both get their plans here."""

from __future__ import annotations

from typing import Callable

from drain.host.reader import Reader
from drain.model.settings import Settings
from drain.model.snapshot import PENDING_UNITS, Question, Topic
from drain.plan.planner import Plan, make_plan
from drain.plan.roster import Roster, Rules
from drain.plan.values import Memory, Situation


class Survey:
    def __init__(self, settings: Settings, reader: Reader) -> None:
        self.settings = settings
        self.reader = reader
        self._questions = frozenset(
            [Question(Topic.UNIT, PENDING_UNITS), Question(Topic.LISTENERS)] if settings.has_step("auto") else []
        )

    def plan(self, memory: Memory, situation: Situation, rules: Callable[[Roster], Rules]) -> Plan:
        """The last plan's questions are answered at once, since the next has mostly the same."""
        asked = self._questions
        snapshot = self.reader.take_snapshot(asked)
        while True:
            plan = make_plan(snapshot, self.settings, memory, situation, rules)
            self._questions = plan.questions
            # A process is in the snapshot already, so that question is only for the next one.
            unanswered = frozenset(each for each in plan.questions - asked if each.topic is not Topic.PROCESS)
            answered = self.reader.answer(snapshot, unanswered)
            if answered == snapshot:
                return plan
            snapshot, asked = answered, asked | unanswered
