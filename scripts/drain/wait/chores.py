"""A chore is the part of a step that runs by the clock, and not by a snapshot."""

from __future__ import annotations

from drain.act.changes import Changer
from drain.act.lines import Line, find_user
from drain.host.clock import uptime
from drain.model.log import log
from drain.model.settings import Step
from drain.plan.planner import Plan
from drain.wait.account import Account

# A run of `idle` that hangs is ended, so that the next can answer.
IDLE_LINE_SECONDS = 60
LONGEST_REST_SECONDS = 10
QUIET = "quiet to end"


class Chore:
    # Whether it is worth waiting for in the last call.
    has_last_call = False
    # This is the user's line that it has started, until it has seen that end.
    line: Line | None = None

    def __init__(self, step: Step, changer: Changer, account: Account) -> None:
        self.step = step
        self.changer = changer
        self.state = changer.state
        self.account = account

    def advance(self, plan: Plan) -> str:
        """Does what is due, and says what it waits for. It is called often, and before a plan's actions."""
        return ""

    def close(self, plan: Plan) -> None:
        """Waiting has ended, in whatever way."""

    def fail(self, text: object, outcome: str = "step-failed") -> None:
        self.account.problem(outcome, f"{self.step.label}: {text}")


class CommandChore(Chore):
    def __init__(self, step: Step, changer: Changer, account: Account) -> None:
        super().__init__(step, changer, account)
        self._has_begun = self.state.has(f"{step.number}-command.idle")
        # This is empty when it has nothing to wait for.
        self._waits_for = ""
        self._next_ask = 0.0
        self._last_output: list[str] = []

    def advance(self, plan: Plan) -> str:
        if not self._has_begun:
            self._has_begun = True
            self._begin()
        line = self.line
        if line and not line.is_running:
            self.line = None
            if self._waits_for == QUIET:
                self._end_quiet(line)
            else:
                self._end_idle(line)
        if self._waits_for and not self.line and uptime() >= self._next_ask and not plan.roster.situation.last_call:
            self.line = Line(self.state, f"{self.step.number}-idle")
            self.line.start(self.step.option("idle"), IDLE_LINE_SECONDS, self.step.option("user"))
        return self._waits_for

    def _begin(self) -> None:
        quiet, user = self.step.option("quiet"), self.step.option("user")
        if user and not find_user(user):
            self.fail(f"there is no user {user}, so its lines were not run")
        elif quiet:
            self._start_quiet(quiet, user)
        else:
            self._await_idle()

    def _start_quiet(self, quiet: str, user: str) -> None:
        """A line that a quiet has run, and that no resume has undone, is not run again."""
        self._waits_for = QUIET
        name = self.state.quiet_line(quiet)
        self.line = Line(self.state.quiet, name) if name else Line(self.state, f"{self.step.number}-quiet")
        log.progress(f"{self.step.label}: running quiet")
        self.line.start_once(quiet, self.changer.clock.time_left() + 5, user)

    def _await_idle(self) -> None:
        self._waits_for = self.step.option("idle") and "idle to answer"

    def _end_quiet(self, line: Line) -> None:
        self._await_idle()
        if line.status != "0":
            self.fail(f"quiet exited with {line.status or 'a signal'}")
        line.log_output()

    def _end_idle(self, line: Line) -> None:
        """The pause grows with the run, so that a line that boots an application does not starve the work."""
        self._last_output = line.output() or self._last_output
        self._next_ask = uptime() + min(1 + 2 * line.age, LONGEST_REST_SECONDS)
        self._waits_for = f"idle to exit 0 (it last {'exited with ' + line.status if line.status else 'hung'})"
        if line.status == "0":
            self._waits_for, self._last_output = "", []
            self.state.write(f"{self.step.number}-command.idle", "yes")
        elif line.status in ("126", "127"):
            self.fail(f"idle could not be run (exit {line.status})")

    def close(self, plan: Plan) -> None:
        """The deadline may have cut a run of `idle` short before it could print."""
        output = self.line.output() if self.line and self.line.kill() else []
        for each in output or self._last_output:
            log.report(each)
