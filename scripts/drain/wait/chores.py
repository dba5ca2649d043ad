"""A chore is the part of a step that runs by the clock, and not by a snapshot."""

from __future__ import annotations

from drain.act.changes import Changer
from drain.act.lines import Line, find_user
from drain.act.processes import ChangeError
from drain.host.clock import Clock, uptime
from drain.model.log import log
from drain.model.settings import Step
from drain.plan.planner import Plan
from drain.wait.account import Account

# A run of `idle` that hangs is ended, so that the next can answer.
IDLE_LINE_SECONDS = 60
LONGEST_REST_SECONDS = 10


class Chore:
    # Whether it is worth waiting for in the last call.
    has_last_call = False

    def __init__(self, step: Step, changer: Changer, account: Account, clock: Clock) -> None:
        self.step = step
        self.changer = changer
        self.state = changer.state
        self.account = account
        self.clock = clock

    def advance(self, plan: Plan) -> str:
        """Does what is due, and says what it waits for. It is called often, and before a plan's actions."""
        return ""

    def lines(self) -> list[Line]:
        return []

    def close(self, plan: Plan) -> None:
        """Waiting has ended, in whatever way."""

    def fail(self, text: object, outcome: str = "step-failed") -> None:
        self.account.problem(outcome, f"{self.step.label}: {text}")


class CommandChore(Chore):
    def __init__(self, step: Step, changer: Changer, account: Account, clock: Clock) -> None:
        super().__init__(step, changer, account, clock)
        self._has_begun = False
        self._is_idle = self.state.has(f"{step.number}-command.idle")
        self._quiet: Line | None = None
        self._idle: Line | None = None
        self._next_ask = 0.0
        self._answer = "answer"
        self._last_output: list[str] = []

    def lines(self) -> list[Line]:
        return [each for each in (self._quiet, self._idle) if each]

    def advance(self, plan: Plan) -> str:
        if not self._has_begun and not self._is_idle:
            self._begin()
        if self._quiet and not self._quiet.is_running:
            self._end_quiet(self._quiet)
        if self._idle and not self._idle.is_running:
            self._end_idle(self._idle)
        if self._quiet:
            return "quiet to end"
        if self._is_idle or not self.step.option("idle"):
            return ""
        if not self._idle and uptime() >= self._next_ask and not plan.roster.situation.last_call:
            self._idle = Line(self.state, f"{self.step.number}-idle")
            self._idle.start(self.step.option("idle"), IDLE_LINE_SECONDS, self.step.option("user"))
        return f"idle to {self._answer}"

    def _begin(self) -> None:
        quiet, user = self.step.option("quiet"), self.step.option("user")
        self._has_begun = self._is_idle = True
        try:
            if user and not find_user(user):
                raise ChangeError(f"there is no user {user}, so its lines were not run")
            if quiet and not self.changer.allows_line(quiet, self.step.option("resume"), user):
                return
        except ChangeError as error:
            self.fail(error)
            return
        self._is_idle = False
        if quiet:
            # A line that a quiet has run, and that no resume has undone, is not run again.
            name = self.state.quiet_line(quiet)
            self._quiet = Line(self.state.quiet, name) if name else Line(self.state, f"{self.step.number}-quiet")
            log.progress(f"{self.step.label}: running quiet")
            self._quiet.start_once(quiet, self.clock.time_left() + 5, user)

    def _end_quiet(self, line: Line) -> None:
        self._quiet = None
        if line.status != "0":
            self.fail(f"quiet exited with {line.status or 'a signal'}")
        for each in line.output():
            (log.progress if line.status == "0" else log.report)(each)

    def _end_idle(self, line: Line) -> None:
        """The pause grows with the run, so that a line that boots an application does not starve the work."""
        self._idle = None
        self._last_output = line.output() or self._last_output
        self._next_ask = uptime() + min(1 + 2 * line.age, LONGEST_REST_SECONDS)
        self._answer = f"exit 0 (it last exited with {line.status})" if line.status else "exit 0 (it last hung)"
        if line.status == "0":
            self._is_idle = True
            self.state.write(f"{self.step.number}-command.idle", "yes")
        elif line.status in ("126", "127"):
            self.fail(f"idle could not be run (exit {line.status})")

    def close(self, plan: Plan) -> None:
        """The deadline may have cut a run of `idle` short before it could print."""
        output = [text for line in self.lines() if line.kill() for text in line.output()]
        for text in output or ([] if self._is_idle else self._last_output):
            log.report(text)
