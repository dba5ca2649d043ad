"""Drains an instance that Auto Scaling or EC2 is about to take."""

from __future__ import annotations

import base64
import os
import re
from contextlib import suppress
from threading import Thread

from drain.act.changes import Changer
from drain.act.lines import Line
from drain.act.processes import ChangeError
from drain.act.state import State
from drain.aws.autoscaling import NO_ACTION, OK, LifecycleAction
from drain.aws.evidence import GOING, NO_WITNESS, NOT_TERMINATING, Evidence, ask_about_spot, ask_about_termination, seek
from drain.aws.heartbeats import complete, keep_beating
from drain.host.clock import Clock, uptime
from drain.host.processes import is_running
from drain.host.reader import Reader
from drain.host.watch import await_that
from drain.model.log import local_time, log
from drain.model.outcome import Outcome, worst
from drain.model.settings import Settings
from drain.plan.leaving import Leaving
from drain.wait.account import Account
from drain.wait.chores import CommandChore
from drain.wait.loop import Loop
from drain.wait.records import recall
from drain.wait.sqsd import SqsdChore
from drain.wait.summary import Summary
from drain.wait.survey import Survey

# No command of the same hold comes this long after its end. A retained instance may be terminated again later.
MEMORY_SECONDS = 900
CLEAN = ("drained", "unverified")
CHORES = {"command": CommandChore, "beanstalkWorker": SqsdChore}


def run(settings: Settings, parameters: list[str]) -> Outcome:
    region, instance = os.environ.get("AWS_SSM_REGION_NAME"), os.environ.get("AWS_SSM_INSTANCE_ID")
    if not (region and instance and re.fullmatch(r"[\w/-]+ (drain|spot|probe) \d{1,12}", " ".join(parameters[2:]))):
        return Outcome("bad-parameters", "run this script through its SSM document")
    group, group_base64, hook, mode, deadline = parameters
    action = LifecycleAction(region, instance, base64.b64decode(group_base64).decode(errors="replace") or group, hook)
    if mode == "probe":
        try:
            from drain.modes.probe import probe
        except ImportError:
            return Outcome("probe-failed", "the stack's lines leave no room for the probe; move them into a script")
        return probe(settings, action)
    log.progress(settings.identity)
    return Termination(settings, action, is_spot=mode == "spot").run(int(deadline))


class Termination:
    def __init__(self, settings: Settings, action: LifecycleAction, is_spot: bool) -> None:
        self.settings = settings
        self._action = action
        self._is_spot = is_spot
        self.state = State(action.hook)
        self.clock = Clock(self.state.read("clock"))
        self._loop: Loop | None = None

    def run(self, given_deadline: int) -> Outcome:
        settings, state, clock = self.settings, self.state, self.clock
        was_completed = state.has("completed")
        evidence = seek(ask_about_spot if self._is_spot else lambda: ask_about_termination(self._action))
        if was_completed and self._action.heartbeat == OK:
            # A completed action takes no heartbeat, so this is another hold.
            state.write("expires", 0)
        # `timeout` may have been lowered since a drain began. Only a given deadline can shorten that drain.
        earlier = state.has_drain(clock.now()) and state.number("deadlines")
        usual = earlier or int(clock.now()) + 1 + settings.timeout
        before_taken = evidence.taken_at - settings.last_call - settings.spot_slack
        clock.deadline = int(min(usual, given_deadline or usual, before_taken))
        # A command with no evidence may join a drain that had some, but never starts a drain or moves its deadline.
        if evidence.fate == GOING:
            state.append("deadlines", clock.deadline)
        elif not state.has_drain(clock.now()):
            return Outcome(evidence.fate, f"{evidence.reason}; nothing was touched")
        if not self._is_spot:
            Thread(target=keep_beating, args=(self._action, settings.heartbeat_interval), daemon=True).start()
        if not state.await_turn(clock.time_left() + settings.last_call + settings.after_timeout + 60):
            return Outcome("timed-out", "an earlier command never ended its drain")
        if state.has("expires") and not state.has_drain(clock.now()):
            state.remove(*set(state.names()) - {"queue"})
        if evidence.fate == GOING:
            state.append("deadlines", clock.deadline)
        else:
            clock.deadline = state.number("deadlines") or clock.deadline
        return self._finish(evidence)

    def _finish(self, evidence: Evidence) -> Outcome:
        state = self.state
        if state.read("outcome"):
            outcome = Outcome(*state.read("outcome").split(" ", 1))
            log.progress("An earlier command has finished this drain")
        elif evidence.fate in (GOING, NO_WITNESS):
            outcome = self._drain(evidence)
            state.write("outcome", " ".join(outcome))
            state.write("expires", int(self.clock.now()) + MEMORY_SECONDS)
        else:
            return Outcome("skipped", evidence.reason)
        # An unclean drain is left for the dispatcher to complete, which records the outcome before the instance dies.
        if outcome.name in CLEAN:
            may_complete = not self._is_spot and evidence.fate != NOT_TERMINATING and not state.has("completed")
            if may_complete and complete(self._action, self.settings.result):
                state.write("completed", "yes")
            self._give_stops_back()
        return outcome

    def _drain(self, evidence: Evidence) -> Outcome:
        settings, state, clock = self.settings, self.state, self.clock
        survey = Survey(settings, Reader(settings.catalog, clock))
        changer, account, summary = Changer(state, survey.reader.systemd), Account(state), Summary()
        account.recall()
        self._follow_deadline()
        state.write("clock", clock.offset)
        state.write("expires", clock.deadline + settings.last_call + settings.after_timeout + MEMORY_SECONDS)
        log.progress(f"Draining until {local_time(clock.deadline)} at the latest: {evidence.reason}")
        # A resume checks for a drain before each change that it makes, so only one that has begun has to be waited for.
        await_that(lambda: not is_running(state.quiet.read("changing")), clock.time_left())
        chores = [CHORES[step.type](step, changer, account) for step in settings.steps if step.type in CHORES]
        began = state.number("began") or clock.now()
        state.write("began", round(began))
        memory = recall(state, survey, clock.now())
        loop = self._loop = Loop(survey, changer, account, memory, chores, Leaving, observe=summary.note)
        has_finished = self._wait_for_work(loop)
        waited = summary.waited(clock.now() - began)
        loop.close()
        if has_finished and loop.plan:
            account.note_missing_work(loop.plan)
        if not has_finished or (settings.after and not self._run_after_lines(loop)):
            return Outcome("skipped", "someone else ended the lifecycle action")
        loop.report()
        name, detail = worst(account.problems)
        return Outcome(name, (detail and detail + ". ") + waited + summary.left_running() * (name in CLEAN))

    def _follow_deadline(self) -> bool:
        """The earliest deadline of any command holds. Returns whether someone else has ended the lifecycle action."""
        self.clock.deadline = min([self.clock.deadline, *map(int, self.state.lines("deadlines"))])
        return self._action.heartbeat == NO_ACTION

    def _wait_for_work(self, loop: Loop) -> bool:
        if not loop.wait_for_work(self._follow_deadline):
            return False
        if loop.waiting:
            loop.note_deadline()
            loop.last_call = uptime()
            # Two seconds are left for the report, since the dispatcher releases the instance when the time is up.
            self.clock.deadline = self._end_of("last-call-ends", self.settings.last_call - 2)
            loop.wait_for_work(lambda: False)
        return True

    def _end_of(self, name: str, seconds: int) -> int:
        """A command that takes over keeps the time that the first has set."""
        ends = self.state.number(name) or int(self.clock.now()) + seconds
        self.state.write(name, ends)
        return ends

    def _give_stops_back(self) -> None:
        with suppress(ChangeError):
            if self._loop and self._loop.plan:
                self._loop.changer.give_stops_back(self._loop.plan)

    def _run_after_lines(self, loop: Loop) -> bool:
        """The lines share one time limit. One that fails does not stop the next. Returns false if interrupted."""
        self._give_stops_back()
        ends = self._end_of("after-ends", self.settings.after_timeout + 1)
        for number, text in enumerate(self.settings.after, 1):
            line = Line(self.state, f"after-{number}")
            if line.id or self.clock.now() < ends:
                log.progress(f"Running after line {number}")
                line.start_once(text, ends + 2 - self.clock.now())
                self._await_line(loop, line, f"After line {number}", ends)
            else:
                loop.account.problem("step-failed", f"After line {number} was not run: afterTimeout had passed")
        # A supervisor that ran for one of the lines may have started workers again.
        if loop.plan and loop.plan.progress.holds_a_restarter and not loop.last_call:
            return self._wait_for_work(loop)
        return True

    def _await_line(self, loop: Loop, line: Line, name: str, ends: int) -> None:
        def has_ended() -> bool:
            return not line.is_running or self.clock.now() >= ends

        loop.other_line = line
        while loop.plan and loop.plan.progress.holds_a_restarter and not has_ended():
            loop.run_once()
            loop.rest(has_ended)
        await_that(has_ended, ends - self.clock.now())
        if line.kill() or not line.status:
            limit = self.settings.after_timeout
            loop.account.problem("step-failed", f"{name} did not end within afterTimeout ({limit}s)")
        elif line.status != "0":
            loop.account.problem("step-failed", f"{name} exited with {line.status}")
        line.log_output()
