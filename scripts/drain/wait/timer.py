"""Between commands, the timer keeps the instance quiet and usable. When the time is up it resumes."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Callable

from drain.act.journal import Journal
from drain.act.processes import ChangeError
from drain.act.state import State
from drain.act.timer import run_apart
from drain.host.clock import Clock
from drain.host.processes import is_running
from drain.wait.resume import look
from drain.wait.survey import Survey

RETRY_SECONDS = 60
LOOK_SECONDS = 2


def has_later_command(state: State) -> bool:
    queue = state.lines("queue")
    return any(map(is_running, queue[queue.index(state.own_id) + 1 if state.own_id in queue else 0 :]))


def time_is_up(state: State, clock: Clock) -> bool:
    """A hook that was killed has failed its deploy, so nothing is going to restart the workers."""
    now = clock.now()
    is_deploying = (
        is_running(state.read("deploy-hook")) if state.has("deploy-hook") else now < state.number("deploy-until")
    )
    return not is_deploying and now >= state.number("ordered-until")


class Timer:
    def __init__(self, journal: Journal, clock: Clock, survey: Survey, has_new_worker: Callable[[], bool]) -> None:
        self._journal = journal
        self._state = journal.state
        self._clock = clock
        self._survey = survey
        self._has_new_worker = has_new_worker

    def run(self) -> None:
        state, clock, next_try, next_look = self._state, self._clock, 0.0, 0.0
        # The timer of a later command takes over.
        state.write("timer", state.own_id)
        while state.has("journal") and state.read("timer") in ("", state.own_id) and not self._journal.is_terminating():
            if not time_is_up(state, clock):
                next_try = 0
                if clock.now() >= next_look and not has_later_command(state):
                    with suppress(ChangeError):
                        self._keep_watch()
                    next_look = clock.now() + LOOK_SECONDS
            elif clock.now() >= next_try and not has_later_command(state):
                # A try that was killed is repeated at once.
                next_try = 0 if run_apart(state, "expire") else clock.now() + RETRY_SECONDS
            time.sleep(0.5)

    def _keep_watch(self) -> None:
        state = self._state
        if self._clock.now() < state.number("deploy-until"):
            self._follow_deploy()
        elif state.has("ordered-until") and (state.has("waiting") or self._has_new_worker()):
            # A command may have been killed as it waited. Another carries on, and hands over at its end.
            run_apart(state, "requiet")

    def _follow_deploy(self) -> None:
        """A deploy has not failed while the program that ran its hook runs its other scripts."""
        words, tree = self._state.read("deployer").split(), look(self._survey)
        deployer = tree.by_id.get(words[0]) if words else None
        scripts = tree.children(deployer) if deployer and deployer.pid != 1 else []
        if any(each.started >= float(words[1]) and not each.belongs_to_a_drain for each in scripts):
            self._state.write("deploy-until", int(self._clock.now()) + int(words[2]))
