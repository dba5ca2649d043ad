"""The drain goes round: take a snapshot, plan, account for what has ended, act, and rest."""

from __future__ import annotations

import time
from typing import Callable

from drain.act.changes import Changer
from drain.act.lines import Line
from drain.host.clock import uptime
from drain.host.sockets import count_unsent_bytes
from drain.host.watch import await_change, read_signs
from drain.model.log import log
from drain.plan.planner import Plan
from drain.plan.roster import Roster, Rules
from drain.plan.values import FAILED, Memory, Part, Situation, Verb
from drain.wait.account import Account
from drain.wait.chores import Chore
from drain.wait.records import Records
from drain.wait.survey import Survey

# With no sign of a change, rounds use no more than this share of a core, and come at least this often.
SHARE_OF_A_CORE = 0.003
SHORTEST_REST_SECONDS = 0.05
LONGEST_REST_SECONDS = 30
# A client that has taken nothing of its reply for this long has stalled for good.
STALL_SECONDS = 30
# A title is up to 10 s old, and a worker that a user's line has stopped may need a moment to exit.
QUIET_SHOWS_SECONDS = 11
# A shell or systemd has begun its next command by then.
NEXT_JOB_SECONDS = 0.5
WHOLE_DRAIN = "The drain"


class Loop:
    def __init__(
        self,
        survey: Survey,
        changer: Changer,
        account: Account,
        memory: Memory,
        chores: list[Chore],
        rules: Callable[[Roster], Rules],
        observe: Callable[[Plan], None] = lambda _: None,
    ) -> None:
        self.survey = survey
        self.changer = changer
        self.account = account
        self.clock = changer.clock
        self._memory = memory
        self._chores = chores
        self._rules = rules
        self._observe = observe
        self._records = Records(changer.state)
        self.plan: Plan | None = None
        # This says what each busy step waits for, by its label.
        self.waiting: dict[str, str] = {}
        self.last_call = 0.0
        self.other_line: Line | None = None
        self._chores_waiting: list[str] = []
        self._has_acted = False
        self._signs: list[str] = []
        self._cost = 0.0
        self._began = uptime()
        self._logged: tuple[list[str], float] = ([], 0)
        self._unsent = 0, 0.0

    def wait_for_work(self, is_interrupted: Callable[[], bool]) -> bool:
        """Returns false if it was interrupted. Otherwise `waiting` has what has outlasted the deadline."""
        while True:
            self.run_once()
            if not self.waiting and not self._has_acted:
                return True
            if is_interrupted():
                return False
            # A plan does not show what its own actions have changed.
            if not self._has_acted:
                self._log_progress()
            if self.waiting and self.clock.time_left() <= 0:
                return True
            self.rest(lambda: is_interrupted() or self.clock.time_left() <= 0)

    def run_once(self) -> None:
        """A fault of our own is one more thing to wait for, since the work may still be running."""
        started = time.process_time()
        try:
            self._signs = read_signs(*self.plan.signs()) if self.plan else []
            self._has_acted = False
            self.waiting = self._plan_and_act()
        except Exception as error:
            self.waiting = {WHOLE_DRAIN: f"a fault in this script to pass ({log.fault(error)})"}
        self._cost = time.process_time() - started

    def _plan_and_act(self) -> dict[str, str]:
        line_age = max((line.age for line in self._running_lines() if not line.status), default=None)
        used = uptime() - self._began
        situation = Situation(self.last_call, line_age, used / max(1, used + self.clock.time_left()))
        memory = self._memory._replace(marks={**self._memory.marks, **self.changer.state.marks()})
        plan = self.survey.plan(memory, situation, self._rules)
        if plan.is_between_jobs:
            time.sleep(NEXT_JOB_SECONDS)
            plan = self.survey.plan(memory, situation, self._rules)
        self.plan, roster = plan, plan.roster
        self._memory = roster.memory()
        self._records.keep(roster)
        self.account.note(plan)
        self._observe(plan)
        self._chores_waiting = [each.advance(plan) for each in self._chores]
        failures = self.changer.apply(plan)
        for action in plan.actions:
            self._has_acted |= (action.subject, action.verb) not in roster.times
            roster.times[action.subject, action.verb] = uptime()
        for action, reason in failures.items():
            roster.times[action.subject, FAILED] = uptime()
            if reason:
                self.account.problem("step-failed", f"{roster.tree.settings.step(action.step).label}: {reason}")
        return self._what_holds(plan)

    def _what_holds(self, plan: Plan) -> dict[str, str]:
        """In the last call, only what was told just now, or has a last call of its own, is worth waiting for."""
        roster, waiting = plan.roster, dict(plan.waiting)
        if self.last_call:
            late = [
                each.step
                for each in plan.progress.busy
                if (each.part is Part.LAUNCHER and plan.progress.is_unsettled)
                or (
                    (roster.told_at(each) or 0) >= self.last_call
                    and not roster.tree.is_booting(roster.tree.by_id[each.id])
                )
            ]
            waiting = {number: text for number, text in waiting.items() if number in late}
        for chore, text in zip(self._chores, self._chores_waiting):
            if text and (chore.has_last_call or not self.last_call):
                waiting.setdefault(chore.step.number, text)
        holds = {roster.tree.settings.step(number).label: waiting[number] for number in sorted(waiting)}
        if holds or self.last_call:
            return holds
        for source, fault in roster.tree.snapshot.faults.items():
            if source not in ("systemd", "Docker"):
                return {WHOLE_DRAIN: f"a way to read {source} ({fault})"}
        if roster.rules.instance_stays:
            return {}
        count = count_unsent_bytes()
        if count != self._unsent[0]:
            self._unsent = count, uptime()
        if count and uptime() < self._unsent[1] + STALL_SECONDS:
            return {WHOLE_DRAIN: "replies to reach their clients"}
        if count:
            log.once(f"Gave up on {count} bytes of replies, whose clients have stopped reading")
        return {}

    def _running_lines(self) -> list[Line]:
        lines = [self.other_line, *(chore.line for chore in self._chores)]
        return [each for each in lines if each and each.is_running]

    def rest(self, must_end: Callable[[], bool]) -> None:
        """Returns when another round is due."""
        plan, began = self.plan, uptime()
        # A worker needs a moment to act on its signal. Any other change shows at once.
        if self._has_acted and not (plan and any(each.verb is Verb.TELL for each in plan.actions)):
            return
        if not plan or WHOLE_DRAIN in self.waiting:
            time.sleep(max(0.25, 10 * self._cost))
            return
        serves_a_line = plan.progress.holds_a_restarter and any(line.age < 15 for line in self._running_lines())
        if self._has_acted:
            seconds = SHORTEST_REST_SECONDS
        elif plan.is_unsettled or serves_a_line:
            seconds = max(SHORTEST_REST_SECONDS, 3 * self._cost)
        else:
            seconds = min(max(1, self._cost / SHARE_OF_A_CORE), LONGEST_REST_SECONDS)
        signs = plan.signs()

        def has_changed() -> bool:
            # The number of sockets may change all the time, so it does not start one round after another.
            has_sign = uptime() >= began + 10 * self._cost and read_signs(*signs) != self._signs
            return has_sign or must_end() or [each.advance(plan) for each in self._chores] != self._chores_waiting

        try:
            await_change(plan.watched(), seconds, has_changed)
        except Exception as error:
            log.fault(error)
            time.sleep(1)

    def _log_progress(self) -> None:
        now = uptime()
        if list(self.waiting) != self._logged[0] or now >= self._logged[1]:
            self._logged = list(self.waiting), now + 10 + (now - self._began) / 2
            for label, text in self.waiting.items():
                log.progress(f"{label}: waiting for {text}")

    def note_deadline(self) -> None:
        for label, text in self.waiting.items():
            self.account.problem("timed-out", f"{label}: at the deadline, still waiting for {text}")

    def close(self) -> None:
        if self.plan:
            for chore in self._chores:
                chore.close(self.plan)
        self._chores = []

    def report(self) -> None:
        if self.survey.settings.has_step("command") and not self.last_call:
            until = uptime() + QUIET_SHOWS_SECONDS
            while self.plan and self.plan.uncovered and uptime() < until:
                time.sleep(0.25)
                self.run_once()
        if self.plan:
            self.account.report(self.plan)
