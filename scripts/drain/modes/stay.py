"""Drains the background workers of an instance that stays, and brings them back.

quiet UNTIL                               an operator's order
predeploy WAIT RESUME_AFTER [codedeploy]  a deploy is about to stop the workers
resume, postdeploy                        either of those has ended
timer                                     the process that watches over the instance meanwhile, which runs these:
expire, requiet                           the time is up, or a new worker has appeared while an order holds
renew                                     a deploy has ended after the timer had started its old workers again
"""

from __future__ import annotations

import os
import re
import sys
import time
from contextlib import suppress
from functools import partial

from drain.act.handover import hand_over, hand_over_after_a_drain
from drain.act.journal import DRAIN_SIGN, HandOver, Journal
from drain.act.processes import ChangeError
from drain.act.reboot import recall_after_a_reboot
from drain.act.state import QUIET_FOLDER, USUAL_ROOT, Folder, State
from drain.act.timer import detach
from drain.act.undo import Undo
from drain.aws.metadata import GOING_STATES, Metadata
from drain.host.clock import Clock, uptime
from drain.host.processes import identify, is_running
from drain.host.supervisord import ProgramsReader
from drain.host.watch import await_that
from drain.model.log import local_time, log
from drain.model.outcome import Outcome, worst
from drain.model.settings import Settings
from drain.plan.planner import Plan
from drain.plan.spared import Sparing, left_running, ways_of
from drain.plan.tree import STARTING_SECONDS
from drain.plan.values import Part, Situation
from drain.plan.ways import find_refusals, units_of_workers
from drain.wait.account import Account
from drain.wait.chores import Chore
from drain.wait.loop import Loop
from drain.wait.records import recall
from drain.wait.resumable import ResumableChore
from drain.wait.resume import await_told_work, look
from drain.wait.supervisord import SupervisordChore
from drain.wait.survey import Survey
from drain.wait.timer import RETRY_SECONDS, Timer, has_later_command, time_is_up

ARGUMENTS = r"quiet \d{1,12}|predeploy \d+ \d+( codedeploy)?|resume( \d+)?|postdeploy|timer|expire|requiet|renew"
# A deploy must not wait long for a worker that it has not restarted.
POSTDEPLOY_SECONDS = 20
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
    recall_after_a_reboot(state)
    mode, *numbers = arguments
    if mode in ("expire", "requiet") and has_later_command(state):
        # An operator's command may have begun since the timer looked, and must not be taken over.
        return TAKEN_OVER
    command = Command(settings, state, mode)
    try:
        if mode == "quiet":
            return command.quiet(int(numbers[0]))
        if mode == "predeploy":
            return command.predeploy(int(numbers[0]), int(numbers[1]), is_codedeploy=bool(numbers[2:]))
        return {"timer": command.run_timer, "requiet": command.requiet, "renew": command.renew}.get(
            mode, command.resume
        )()
    except HandOver:
        return Outcome("terminating", "a scale-in has taken over")
    except ChangeError as error:
        return Outcome("step-failed", str(error))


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
        self._journal = Journal(state, self._reader.systemd)
        self._undo = Undo(self._journal, lambda: look(self._survey))
        self._account = Account(state)
        self._loop: Loop | None = None

    def quiet(self, until: int) -> Outcome:
        if self._clock.now() >= until:
            return Outcome("skipped", "the time to be quiet until has passed")
        self._forget_old_drains()
        if self._journal.is_terminating() or is_about_to_go():
            return Outcome("terminating", "nothing was touched")
        self._shorten_deadline(until)
        self._take_turn()
        sparing, plan, refusals = self._find_refusals()
        jobs = [process for member, process in plan.roster.live() if member.part is Part.JOB]
        if any(plan.roster.tree.age(each) < STARTING_SECONDS for each in jobs):
            # A program that has just started passes for a job, and may turn out to be a worker that must be refused.
            time.sleep(STARTING_SECONDS)
            sparing, plan, refusals = self._find_refusals()
        if refusals:
            return Outcome("refused", f"nothing was touched: {refusals}")
        self._state.write("ordered-until", until)
        outcome = self._quiet_workers(sparing, plan)
        if outcome is TAKEN_OVER:
            return outcome
        if not self._state.has("journal"):
            self._journal.forget()
            if outcome.name == "drained" and not plan.roster.found:
                return Outcome("nothing-found", f"{outcome.detail}; nothing was touched")
        if outcome.name in ("drained", "unverified"):
            detail = "; ".join(filter(None, [f"until {local_time(until)}", outcome.detail]))
            return Outcome("quiet" if outcome.name == "drained" else outcome.name, detail)
        return outcome

    def requiet(self) -> Outcome:
        self._journal.has_timer = True
        self._take_turn()
        if not self._order_holds():
            return Outcome("not-quiet", "the order has ended")
        self._shorten_deadline(self._state.number("ordered-until"))
        return self._quiet_workers(*self._find_refusals()[:2])

    def renew(self) -> Outcome:
        """The workers that the timer started have the old code, so they are drained and replaced."""
        self._take_turn()
        revived = set(self._state.lines("revived"))
        self._state.remove("revived")
        others = frozenset(each.id for each in look(self._survey).processes) - revived
        outcome = self._quiet_workers(*self._find_refusals(others)[:2])
        return outcome if outcome is TAKEN_OVER else self._resume_work()

    def predeploy(self, wait: int, resume_after: int, is_codedeploy: bool) -> Outcome:
        state = self._state
        self._forget_old_drains()
        self._shorten_deadline(self._clock.now() + wait)
        try:
            self._take_turn()
            state.remove("revived", "codedeploy")
            state.write("deploy-hook", state.own_id)
            state.write("deployer", f"{identify(os.getppid()) or 0} {uptime()} {resume_after}")
            if is_codedeploy:
                state.write("codedeploy", "yes")
            sparing, plan, refusals = self._find_refusals()
            if refusals:
                self._account.problem("refused", f"Left to the deploy's own stop: {refusals}")
            outcome = self._quiet_workers(sparing, plan)
            if outcome.name in ("drained", "unverified") and refusals:
                outcome = Outcome("refused", refusals)
        except HandOver:
            self._await_the_drain()
            outcome = Outcome("terminating", "the deploy goes on, but its workers will not start")
        state.write("deploy-until", int(self._clock.now()) + resume_after)
        state.remove("deploy-hook")
        with suppress(HandOver):
            if not state.has("journal"):
                self._journal.forget()
        return outcome

    def _shorten_deadline(self, deadline: float) -> None:
        self._clock.deadline = int(min(self._clock.deadline, deadline))

    def _order_holds(self) -> bool:
        return self._clock.now() < self._state.number("ordered-until")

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
        if not state.await_turn(self._clock.time_left() + self._settings.last_call + 60):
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
            raise HandOver
        return self._mode != "predeploy" and has_later_command(self._state)

    def _plan(self, left_out: frozenset[str]) -> tuple[partial[Sparing], Plan]:
        state = self._state
        sparing = partial(
            Sparing,
            roots=frozenset(self._journal.roots()),
            own_calls=self._journal.calls.open,
            left_out=left_out,
            known_services=frozenset(state.lines("services")) if self._mode in ("requiet", "timer") else None,
        )
        memory = recall(state, self._survey, self._clock.now())._replace(marks=state.marks())
        return sparing, self._survey.plan(memory, Situation(), sparing)

    def _find_refusals(self, left_out: frozenset[str] = frozenset()) -> tuple[partial[Sparing], Plan, str]:
        """To leave one worker out may leave another with no way back, so a deploy tries until nothing changes."""
        reasons: dict[str, None] = {}
        while True:
            sparing, plan = self._plan(left_out)
            must_stay_quiet = self._mode not in ("predeploy", "renew")
            found = list(find_refusals(plan.roster, ways_of(plan), must_stay_quiet))
            reasons.update({reason: None for _, reason in found})
            refused = {process_id for process_id, _ in found if process_id} - left_out
            if not refused or self._mode == "quiet":
                return sparing, plan, "; ".join(reasons)
            left_out |= refused

    def _quiet_workers(self, sparing: partial[Sparing], first_plan: Plan) -> Outcome:
        clock, account, journal = self._clock, self._account, self._journal
        log.progress(f"Waiting for the workers' jobs until {local_time(clock.deadline)} at the latest")
        # If this command is killed, the timer hands over in its place.
        self._state.write("waiting", "yes")
        # A deploy's hook may have ended a unit's workers before an order comes.
        known = set(self._state.lines("units"))
        units = known | units_of_workers(first_plan.roster)
        for unit in units - known:
            self._state.append("units", unit)
        if self._order_holds():
            journal.keep_idle(units)
        chores: list[Chore] = [
            ResumableChore(step, journal, account) for step in self._settings.steps if step.type == "command"
        ]
        chores.append(SupervisordChore(journal, account, self._undo))
        memory = recall(self._state, self._survey, clock.now())
        loop = self._loop = Loop(self._survey, journal, account, memory, chores, sparing)
        # With no journal nothing has been told, so no wait would end.
        has_waited = loop.wait_for_work(lambda: self._is_taken_over() or (journal.has_failed and not journal.roots()))
        if not has_waited and not journal.has_failed:
            return TAKEN_OVER
        if has_waited and loop.waiting:
            loop.note_deadline()
            if self._mode == "predeploy":
                loop.last_call, clock.deadline = uptime(), int(clock.now()) + self._settings.last_call
                loop.wait_for_work(self._is_taken_over)
        loop.close()
        plan = loop.plan or first_plan
        for process, spared in left_running(plan):
            log.progress(f"Left pid {process.pid} running: {spared.reason}")
            if spared.may_be_a_worker:
                cure = "name it in a step if it is a worker, or else ignore it"
                account.problem("unverified", f"Left pid {process.pid} running, since {spared.reason}: {cure}")
        loop.report()
        hand_over(journal, self._undo, look(self._survey), plan.progress.active)
        outcome = worst(account.problems)
        return (
            outcome if outcome.detail or plan.roster.found else Outcome("drained", "no step found a background worker")
        )

    def resume(self) -> Outcome:
        state, mode = self._state, self._mode
        if self._journal.is_terminating() or (mode != "postdeploy" and is_about_to_go()):
            return Outcome("terminating", "an instance that is terminating is not resumed")
        if mode == "postdeploy":
            self._shorten_deadline(self._clock.now() + POSTDEPLOY_SECONDS)
        if mode == "resume" and is_running(state.read("deploy-hook")):
            state.remove("ordered-until")
            return Outcome("skipped", "a deploy is draining the workers, and resumes them when it ends")
        self._take_turn()
        if mode == "postdeploy" and any(map(is_running, state.lines("revived"))):
            detach(state, self._reader.systemd, "renew")
            return Outcome("resumed", "the workers that the timer had started are being drained and replaced")
        if not state.has("journal"):
            return Outcome("not-quiet", "there was nothing to resume")
        if mode == "expire" and not time_is_up(state, self._clock):
            return TAKEN_OVER
        if mode != "expire":
            state.remove("deploy-until", "deploy-hook", *(["ordered-until"] if mode == "resume" else []))
        if self._order_holds():
            # A deploy has started new workers while an operator's order still holds.
            state.remove(*(name for name in state.names() if name.endswith((".line.id", "-command.idle"))))
            # If the next command finds this one still running, the timer starts another.
            state.write("waiting", "yes")
            detach(state, self._reader.systemd, "requiet")
            return Outcome("quiet", "an operator's order still holds, so the new workers are being quieted too")
        return self._resume_work()

    def _resume_work(self) -> Outcome:
        account, self._journal.has_timer = self._account, True
        waiting = await_told_work(self._survey, self._journal, self._undo, account, self._is_taken_over)
        if waiting is None:
            return TAKEN_OVER
        if waiting and self._mode == "postdeploy":
            return Outcome("timed-out", f"still waiting for {waiting}; the timer resumes when that has ended")
        if waiting:
            account.problem(
                "cut-short",
                f"After {self._settings.timeout}s more, {waiting} still had work, and was restarted all the same",
            )
        is_mid_deploy = self._mode == "expire" and self._state.has("deploy-until")
        self._undo.leaves_stopped = is_mid_deploy and self._state.has("codedeploy")
        began = uptime()
        self._undo.undo(self._journal.entries())
        self._undo.check_restarts()
        if is_mid_deploy:
            self._note_revived(began)
        for failure in self._undo.failures:
            account.problem("step-failed", failure)
        outcome = worst(account.problems)
        if outcome.name == "step-failed":
            return Outcome(outcome.name, f"{outcome.detail}; the timer tries again each {RETRY_SECONDS}s")
        self._journal.forget()
        return Outcome("resumed") if outcome.name == "drained" else outcome

    def _note_revived(self, since: float) -> None:
        tree = look(self._survey)
        new = [each for each in tree.processes if each.started >= since - 0.02 and not each.belongs_to_a_drain]
        self._state.write("revived", "\n".join(each.id for top in new for each in tree.lineage(top)))

    def _has_new_worker(self) -> bool:
        return any(way.entry for way in ways_of(self._find_refusals()[1]).values())

    def run_timer(self) -> Outcome:
        Timer(self._journal, self._clock, self._survey, self._has_new_worker).run()
        return Outcome("not-quiet", "the timer has ended")
