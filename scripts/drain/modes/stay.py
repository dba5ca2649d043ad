"""Drains the background workers of an instance that stays, and brings them back.

quiet UNTIL                  an operator's order
predeploy WAIT RESUME_AFTER  a deploy is about to stop the workers
resume, postdeploy           either of those has ended
timer, expire                the process that waits for the time to be up, and what it runs then
"""

from __future__ import annotations

import os
import re
import sys
import time
from contextlib import suppress
from functools import partial

from drain.act.handover import called_supervisords, hand_over, hand_over_after_a_drain
from drain.act.journal import DRAIN_SIGN, Journal
from drain.act.processes import ChangeError
from drain.act.state import QUIET_FOLDER, USUAL_ROOT, Folder, State
from drain.act.timer import detach, run_expire
from drain.act.undo import Undo
from drain.aws.metadata import GOING_STATES, Metadata
from drain.host.clock import Clock
from drain.host.processes import is_running
from drain.host.supervisord import ProgramsReader
from drain.host.watch import await_that
from drain.model.log import local_time, log
from drain.model.outcome import HandOverError, Outcome, worst
from drain.model.settings import Settings
from drain.plan.spared import Sparing, left_running, ways_of
from drain.plan.values import Situation
from drain.plan.ways import find_refusals
from drain.wait.account import Account
from drain.wait.chores import CommandChore
from drain.wait.loop import End, Loop
from drain.wait.records import recall
from drain.wait.resume import await_told_work, look
from drain.wait.survey import Survey
from drain.wait.turns import await_turn

ARGUMENTS = r"quiet \d{1,12}|predeploy \d+ \d+|resume( \d+)?|postdeploy|timer|expire"
# A deploy must not wait long for a worker that it has not restarted.
POSTDEPLOY_SECONDS = 20
RETRY_SECONDS = 60
TAKEN_OVER = Outcome("skipped", "a later command has taken over")


def run(settings: Settings, arguments: list[str]) -> Outcome:
    if not re.fullmatch(ARGUMENTS, " ".join(arguments)):
        return Outcome("bad-parameters", "run this script through its SSM document, or as a deploy's hook")
    log.progress(settings.identity)
    # A timer must not keep the folder of a deploy in use.
    sys.argv[1] = os.path.abspath(sys.argv[1])
    os.chdir("/")
    state = State(QUIET_FOLDER)
    if state.root.path != USUAL_ROOT or not state.has(""):
        return Outcome("refused", "nothing was touched: the journal needs room in /run")
    mode, *numbers = arguments
    command = Command(settings, state, mode)
    try:
        if mode == "quiet":
            return command.quiet(int(numbers[0]))
        if mode == "predeploy":
            return command.predeploy(int(numbers[0]), int(numbers[1]))
        return command.run_timer() if mode == "timer" else command.resume()
    except HandOverError:
        return Outcome("terminating", "a scale-in has taken over")
    except ChangeError as error:
        return Outcome("step-failed", str(error))


def has_later_command(state: State) -> bool:
    queue = state.lines("queue")
    return any(map(is_running, queue[queue.index(state.own_id) + 1 if state.own_id in queue else 0 :]))


def is_about_to_go() -> bool:
    """Instance metadata knows before the drain's command has arrived."""
    metadata = Metadata()
    return (
        metadata.target_state() in GOING_STATES
        or (metadata.spot_notice() or {}).get("action", "hibernate") != "hibernate"
    )


class Command:
    def __init__(self, settings: Settings, state: State, mode: str) -> None:
        self._settings = settings
        self._state = state
        self._mode = mode
        self._clock = Clock(state.read("clock"))
        self._clock.deadline = int(self._clock.now()) + 1 + settings.timeout
        self._reader = ProgramsReader(settings.catalog, self._clock)
        self._survey = Survey(settings, self._reader)
        self._journal = Journal(state, self._reader.systemd, self._clock)
        self._undo = Undo(self._journal, lambda: look(self._survey))
        self._account = Account(state)
        self._loop: Loop | None = None

    def quiet(self, until: int) -> Outcome:
        if self._clock.now() >= until:
            return Outcome("skipped", "the time to be quiet until has passed")
        self._forget_old_drains()
        if self._journal.is_terminating() or is_about_to_go():
            return Outcome("terminating", "nothing was touched")
        self._clock.shorten_deadline(until)
        self._take_turn()
        sparing, refusals = self._find_refusals()
        if refusals:
            return Outcome("refused", f"nothing was touched: {refusals}")
        self._state.write("ordered-until", until)
        outcome = self._quiet_workers(sparing)
        plan = self._loop and self._loop.plan
        if outcome is TAKEN_OVER or not plan:
            return outcome
        if not self._state.has("journal"):
            self._journal.forget()
            if outcome.name == "drained" and not plan.roster.found:
                return Outcome("nothing-found", "no step found a background worker; nothing was touched")
        elif not plan.progress.active:
            hand_over(self._journal, self._undo, plan)
        return Outcome("quiet", f"until {local_time(until)}") if outcome.name == "drained" else outcome

    def predeploy(self, wait: int, resume_after: int) -> Outcome:
        self._forget_old_drains()
        self._clock.shorten_deadline(self._clock.now() + wait)
        try:
            self._take_turn()
            self._state.write("deploy-hook", self._state.own_id)
            sparing, refusals = self._find_refusals()
            if refusals:
                self._account.problem("refused", f"Left to the deploy's own stop: {refusals}")
            outcome = self._quiet_workers(sparing)
            if self._loop and self._loop.plan:
                hand_over(self._journal, self._undo, self._loop.plan)
            outcome = Outcome("refused", refusals) if outcome.name == "drained" and refusals else outcome
        except HandOverError:
            self._await_the_drain()
            outcome = Outcome("terminating", "the deploy goes on, but its workers' units will not start")
        self._state.write("deploy-until", int(self._clock.now()) + resume_after)
        self._state.remove("deploy-hook")
        with suppress(HandOverError):
            if not self._state.has("journal"):
                self._journal.forget()
        return outcome

    def _await_the_drain(self) -> None:
        """The deploy's own stop would cut the jobs that the drain is waiting for."""

        def is_draining(folder: Folder) -> bool:
            return (
                not folder.has("outcome")
                and self._clock.now() < folder.number(DRAIN_SIGN) + self._settings.last_call + 60
            )

        log.progress("This instance is terminating, so the deploy waits for its drain")
        await_that(lambda: not any(map(is_draining, self._state.folders())), float("inf"))
        hand_over_after_a_drain(self._journal, self._loop.plan if self._loop else None)

    def _forget_old_drains(self) -> None:
        """An instance that was retained after its drain may have been put back to work."""
        for folder in self._state.folders():
            if folder.has("expires") and not folder.has_drain(self._clock.now()):
                folder.remove(DRAIN_SIGN)

    def _take_turn(self) -> None:
        state = self._state
        if not await_turn(state, self._clock.time_left() + self._settings.last_call + 60):
            raise ChangeError("an earlier command never ended")
        if not state.has("journal"):
            self._journal.forget()
        for name in state.names():
            if name.endswith(".programs"):
                rows = [line.split(" ", 2) for line in state.lines(name) if line]
                self._reader.programs[name.rpartition(".")[0]] = {int(pid): (socket, own) for pid, socket, own in rows}

    def _is_taken_over(self) -> bool:
        """A scale-in takes over from any command. So does a later command, but never from a deploy's hook."""
        if self._journal.is_terminating():
            raise HandOverError
        return self._mode != "predeploy" and has_later_command(self._state)

    def _find_refusals(self) -> tuple[partial[Sparing], str]:
        """To leave one worker out may leave another with no way back, so a deploy tries until nothing changes."""
        memory = recall(self._state, self._survey, self._clock.now())._replace(marks=self._state.marks())
        left_out: frozenset[str] = frozenset()
        reasons: dict[str, None] = {}
        while True:
            sparing = partial(Sparing, roots=frozenset(self._journal.roots()), left_out=left_out)
            plan = self._survey.plan(memory, Situation(instance_stays=True), sparing)
            found = list(find_refusals(plan.roster, ways_of(plan), must_stay_quiet=self._mode == "quiet"))
            reasons.update({reason: None for _, reason in found})
            refused = {process_id for process_id, _ in found if process_id} - left_out
            if not refused or self._mode == "quiet":
                return sparing, "; ".join(reasons)
            left_out |= refused

    def _quiet_workers(self, sparing: partial[Sparing]) -> Outcome:
        clock, account = self._clock, self._account
        log.progress(f"Waiting for the workers' jobs until {local_time(clock.deadline)} at the latest")
        steps = [step for step in self._settings.steps if step.type == "command"]
        memory = recall(self._state, self._survey, clock.now())
        chores = [CommandChore(step, self._journal, account, clock) for step in steps]
        loop = self._loop = Loop(
            self._survey, self._journal, account, clock, memory, list(chores), sparing, instance_stays=True
        )
        end = loop.wait_for_work(self._is_taken_over)
        if end is End.INTERRUPTED:
            return TAKEN_OVER
        if end is End.DEADLINE:
            loop.note_deadline()
        loop.close()
        for process, reason in left_running(loop.plan) if loop.plan else []:
            log.progress(f"Left pid {process.pid} running: {reason}")
        loop.report()
        if self._journal.is_terminating():
            raise HandOverError
        return worst(account.problems)

    def resume(self) -> Outcome:
        state, mode = self._state, self._mode
        if self._journal.is_terminating() or (mode != "postdeploy" and is_about_to_go()):
            return Outcome("terminating", "an instance that is terminating is not resumed")
        if mode == "postdeploy":
            self._clock.shorten_deadline(self._clock.now() + POSTDEPLOY_SECONDS)
        if mode == "resume" and is_running(state.read("deploy-hook")):
            state.remove("ordered-until")
            return Outcome("skipped", "a deploy is draining the workers, and resumes them when it ends")
        self._take_turn()
        if not state.has("journal"):
            return Outcome("not-quiet", "there was nothing to resume")
        if mode == "expire" and not self._time_is_up():
            return TAKEN_OVER
        if mode != "expire":
            state.remove("deploy-until", "deploy-hook", *(["ordered-until"] if mode == "resume" else []))
        if self._clock.now() < state.number("ordered-until"):
            # A deploy has started new workers while an operator's order still holds.
            state.remove(*(name for name in state.names() if name.endswith((".line.id", "-command.idle"))))
            detach(state, self._reader.systemd, "quiet", state.read("ordered-until"))
            return Outcome("quiet", "an operator's order still holds, so the new workers are being quieted too")
        return self._resume_work()

    def _resume_work(self) -> Outcome:
        account, self._journal.has_timer = self._account, True
        end, waiting = await_told_work(
            self._survey, self._journal, self._undo, account, self._clock, self._is_taken_over
        )
        if end is End.INTERRUPTED:
            return TAKEN_OVER
        if end is End.DEADLINE and self._mode == "postdeploy":
            return Outcome("timed-out", f"still waiting for {waiting}; the timer resumes when that has ended")
        if end is End.DEADLINE:
            account.problem(
                "cut-short",
                f"After {self._settings.timeout}s more, {waiting} still had work, and was restarted all the same",
            )
        self._undo.undo(self._journal.entries())
        for failure in self._undo.failures:
            account.problem("step-failed", failure)
        outcome = worst(account.problems)
        if outcome.name == "step-failed":
            return Outcome(outcome.name, f"{outcome.detail}; the timer tries again each {RETRY_SECONDS}s")
        self._journal.forget()
        return Outcome("resumed") if outcome.name == "drained" else outcome

    def _time_is_up(self) -> bool:
        """A hook that was killed has failed its deploy, so nothing is going to restart the workers."""
        state, now = self._state, self._clock.now()
        is_deploying = (
            is_running(state.read("deploy-hook")) if state.has("deploy-hook") else now < state.number("deploy-until")
        )
        return not is_deploying and now >= state.number("ordered-until")

    def run_timer(self) -> Outcome:
        state, next_try = self._state, 0.0
        while state.has("journal") and not self._journal.is_terminating():
            if not self._time_is_up():
                next_try = 0
            elif self._clock.now() >= next_try and not has_later_command(state):
                # A try that was killed is repeated at once.
                next_try = 0 if run_expire(state) else self._clock.now() + RETRY_SECONDS
            if state.has("deploy-until") and not state.has("deploy-hook") and self._journal.has("restart_supervisord"):
                for each in called_supervisords(look(self._survey, called_supervisords)):
                    if self._journal.has("suspend", each):
                        self._undo.wake(each)
            time.sleep(0.5)
        return Outcome("not-quiet", "the timer has ended")
