"""No supervisord stays suspended once its workers have ended, or while something needs it."""

from __future__ import annotations

from drain.act.handover import ended_programs, wake_supervisord
from drain.act.journal import Journal
from drain.act.undo import Undo
from drain.host.clock import Clock
from drain.model.settings import Step
from drain.plan.planner import Plan
from drain.plan.values import Verb
from drain.wait.account import Account
from drain.wait.chores import Chore


class SupervisordChore(Chore):
    def __init__(self, journal: Journal, account: Account, clock: Clock, undo: Undo) -> None:
        super().__init__(Step(1, "supervisord", {}), journal, account, clock)
        self._journal = journal
        self._undo = undo
        self._last_plan: Plan | None = None
        self._met: set[str] = set()
        self._woken: set[str] = set()

    def advance(self, plan: Plan) -> str:
        """While one runs beside a busy worker, each round calls for the next, so that it is soon suspended again."""
        text = ""
        for each in plan.roster.tree.running("supervisord") if plan is not self._last_plan else []:
            if each.id in plan.progress.active and each.id in self._woken and not each.is_suspended:
                text = "supervisord to answer"
            if not each.is_suspended or not self._journal.has("suspend", each.id):
                continue
            if each.id not in {*self._met, *self._journal.calls.open} and not ended_programs(self._journal, each.id):
                self._journal.connect_to_suspended(plan, each.id)
            self._met.add(each.id)
            if plan.roster.rules.lets_run(each):
                self._woken.add(each.id)
                text = "supervisord to answer" if each.id in plan.progress.active else text
                wake_supervisord(self._journal, self._undo, each.id)
                # Its output needs a new reader if it is suspended again.
                plan.roster.times.pop((each.id, Verb.READ_OUTPUT), None)
        self._last_plan = plan
        return text
