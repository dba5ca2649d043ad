"""With nginx gone, a running sqsd spends the retries of waiting messages, and a stopped one deletes no message.

So it is paused while the jobs run, gets short turns to delete their messages, and is stopped last.
"""

from __future__ import annotations

from drain.act.changes import Changer
from drain.act.processes import ChangeError, guard_sqsd, send
from drain.host.beanstalk import read_sqsd_patience
from drain.host.clock import uptime
from drain.host.processes import is_running
from drain.host.sockets import has_unread_reply_from
from drain.model.log import log
from drain.model.settings import Step
from drain.model.snapshot import pid_of
from drain.plan.planner import Plan
from drain.plan.steps import NO_SQSD
from drain.wait.account import Account
from drain.wait.chores import Chore

# sqsd deletes in batches, on a 2 s timer. With a backlog its deletes queue behind the messages that it gives back, and
# only its exit shows that they are done.
TURN_SECONDS = 3.5
EXIT_SECONDS = 30
# Each turn costs a waiting message two retries.
EARLY_TURNS = 2


class SqsdChore(Chore):
    has_last_call = True

    def __init__(self, step: Step, changer: Changer, account: Account) -> None:
        super().__init__(step, changer, account)
        self._sqsd = ""
        self._first = self.state.read("paused-sqsd")
        self._rest = read_sqsd_patience() / 3
        self._next_turn = uptime() + self._rest
        self._turns_left = EARLY_TURNS
        self._turn_ends = self._paused_at = self._stopped_at = 0.0
        self._is_last_turn = self._has_closed_port = False

    def advance(self, plan: Plan) -> str:
        if plan.roster.sqsd != self._sqsd and not self._stopped_at:
            self._sqsd = plan.roster.sqsd
            guard_sqsd(self._sqsd)
            # Any sqsd may hold an answer that it has not deleted yet, so it must last until it is told to stop.
            self._first = self._first or self._sqsd
            self.state.write("paused-sqsd", self._first)
        if ":" in self._first and not self._stopped_at and not is_running(self._first):
            self.fail("sqsd exited before it was told to, so finished jobs may run again", "cut-short")
        if not is_running(self._sqsd) or (self._stopped_at and uptime() >= self._stopped_at + EXIT_SECONDS):
            return ""
        try:
            if not self._stopped_at:
                self._take_turns(plan)
        except ChangeError as error:
            self.fail(error)
        return "sqsd to delete the messages of finished jobs"

    def _take_turns(self, plan: Plan) -> None:
        now = uptime()
        if self.step.number in plan.waiting and not plan.roster.situation.last_call and not self._has_closed_port:
            self._is_last_turn = False
            # A finished job must be deleted before its message reappears.
            if self._turns_left and now >= self._next_turn:
                self._next_turn = now + 3
                if has_unread_reply_from(80):
                    self._give_turn()
                    self._next_turn, self._turns_left = now + self._rest, self._turns_left - 1
            # A killed command's guard may act just after this command has begun, so the pause is renewed each second.
            if now >= max(self._turn_ends, self._paused_at + 1) and send(self._sqsd, "STOP"):
                if not self._paused_at:
                    log.progress(f"{self.step.label}: paused sqsd, pid {pid_of(self._sqsd)}")
                self._paused_at = now
        elif not self._is_last_turn:
            self._is_last_turn = True
            if self.step.number not in plan.roster.found:
                self._close_port(plan)
            self._give_turn()
        elif now >= self._turn_ends:
            self._stop(plan)

    def _give_turn(self) -> None:
        send(self._sqsd, "CONT")
        log.progress(f"{self.step.label}: resumed sqsd, to delete the messages of finished jobs")
        self._paused_at, self._turn_ends = 0, uptime() + TURN_SECONDS

    def _close_port(self, plan: Plan) -> None:
        """With no nginx to close port 80, sqsd would start new jobs in its last turn.

        A suspended server accepts none.
        """
        tree, self._has_closed_port = plan.roster.tree, True
        for each in tree.listening_on("80"):
            if not tree.is_off_limits(each) and each.id not in plan.progress.active and send(each.id, "STOP"):
                log.progress(f"{self.step.label}: suspended pid {each.pid}, so that it starts no new job")

    def _stop(self, plan: Plan) -> None:
        process = plan.roster.tree.by_id.get(self._sqsd)
        self._stopped_at = uptime()
        self.changer.stop_sqsd(self._sqsd, plan.roster.tree.unit_of(process) if process else "", self.step.label)

    def close(self, plan: Plan) -> None:
        try:
            if not self._stopped_at and is_running(self._sqsd):
                self._stop(plan)
        except ChangeError as error:
            self.fail(error)
        if self.step.number in plan.roster.found and not self.step.is_optional and not self._sqsd:
            self.fail(NO_SQSD, "nothing-found")
