"""On an instance that stays, a `quiet` line runs only if the journal has a line that undoes it."""

from __future__ import annotations

from drain.act.journal import Journal
from drain.act.processes import ChangeError
from drain.model.settings import Step
from drain.wait.account import Account
from drain.wait.chores import CommandChore


class ResumableChore(CommandChore):
    def __init__(self, step: Step, journal: Journal, account: Account) -> None:
        super().__init__(step, journal, account)
        self._journal = journal

    def _start_quiet(self, quiet: str, user: str) -> None:
        try:
            if self._journal.allows_line(quiet, self.step.option("resume"), user):
                super()._start_quiet(quiet, user)
        except ChangeError as error:
            self.fail(error)
