"""No supervisord stays suspended once its workers have ended, or while something needs it."""

from __future__ import annotations

from drain.act.handover import ended_programs, wake_supervisord
from drain.act.journal import Journal
from drain.act.undo import Undo
from drain.host.clock import uptime
from drain.model.settings import Step
from drain.model.snapshot import Process
from drain.plan.planner import Plan
from drain.plan.values import Verb
from drain.wait.account import Account
from drain.wait.chores import Chore

# supervisord sees an exit within a second, and restarts the program within another.
RESTART_SECONDS = 2.5


class SupervisordChore(Chore):
    def __init__(self, journal: Journal, account: Account, undo: Undo) -> None:
        super().__init__(Step(1, "supervisord", {}), journal, account)
        self._journal = journal
        self._undo = undo
        self._last_plan: Plan | None = None
        self._met: set[str] = set()
        # These have run beside a busy worker.
        self._woken: set[str] = set()
        self._watched_until = 0.0

    def advance(self, plan: Plan) -> str:
        """While one runs beside a busy worker, each round calls for the next, so that it is soon suspended again.

        The worker may have ended meanwhile, so the rounds go on for as long as its successor could take to appear.
        """
        text = ""
        for each in plan.roster.tree.running("supervisord") if plan is not self._last_plan else []:
            is_busy = each.id in plan.progress.active
            if each.is_suspended and not self._wake_if_needed(plan, each):
                continue
            if each.is_suspended and is_busy:
                self._woken.add(each.id)
            if each.id in self._woken and (each.is_suspended or is_busy):
                self._watched_until = uptime() + RESTART_SECONDS
            if each.id in self._woken and uptime() < self._watched_until:
                text = "supervisord to answer"
        self._last_plan = plan
        return text

    def _wake_if_needed(self, plan: Plan, supervisor: Process) -> bool:
        if not self._journal.has("suspend", supervisor.id):
            return False
        known = {*self._met, *self._journal.calls.open}
        if supervisor.id not in known and not ended_programs(self._journal, supervisor.id):
            self._journal.connect_to_suspended(plan, supervisor.id)
        self._met.add(supervisor.id)
        if not plan.roster.rules.lets_run(supervisor):
            return False
        wake_supervisord(self._journal, self._undo, supervisor.id)
        # Its output needs a new reader if it is suspended again.
        plan.roster.times.pop((supervisor.id, Verb.READ_OUTPUT), None)
        return True
