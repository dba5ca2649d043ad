"""The account of a drain: its problems, and how each worker ended."""

from __future__ import annotations

from drain.act.state import State
from drain.model.log import log
from drain.model.outcome import Outcome
from drain.plan.planner import Plan
from drain.plan.roster import Roster
from drain.plan.values import Member, Part
from drain.wait.endings import LOST, UNVERIFIED, Ending, in_doubt, judge, judge_idle


class Account:
    def __init__(self, state: State) -> None:
        self.state = state
        self.problems: list[Outcome] = []
        self._endings: dict[str, str] = {}
        self._last_seen = 0.0
        self._oom_kills = 0

    def recall(self) -> None:
        self.problems = [Outcome(*line.split(" ", 1)) for line in self.state.lines("problems") if " " in line]

    def problem(self, name: str, text: str) -> None:
        """The drain goes on, but will not end clean."""
        problem = Outcome(name, text.replace("\n", " "))
        if problem not in self.problems:
            log.report(problem.detail)
            self.problems.append(problem)
            self.state.append("problems", " ".join(problem))

    def note(self, plan: Plan) -> None:
        roster = plan.roster
        for each in plan.steps:
            for mistake in each.mistakes():
                self.problem("step-failed", f"{each.step.label}: {mistake}")
            for remark in each.remarks():
                log.once(f"{each.step.label}: {remark}")
        lacked_memory = bool(self._last_seen) and roster.tree.snapshot.oom_kills > self._oom_kills
        for member in plan.ended:
            self._record(roster, member, judge(roster, member, self._last_seen, lacked_memory))
        for member in plan.progress.idle:
            self._record(roster, member, judge_idle(roster, member))
        for member, _ in roster.live():
            if roster.is_marked(member.id, "silent"):
                ending = in_doubt(roster, member), "has no handler, so nothing shows that it was idle"
                self._record(roster, member, ending)
        self._last_seen, self._oom_kills = roster.tree.now, roster.tree.snapshot.oom_kills

    def _record(self, roster: Roster, member: Member, ending: Ending | None) -> None:
        """The first ending that any command has seen holds."""
        earlier = roster.marks.get(member.id + ".ended", "")
        kind, text = earlier.split(" ", 1) if " " in earlier else ending or ("", "")
        if kind and member.id not in self._endings:
            self._endings[member.id] = f"{member.name} {text}"
            self.state.mark(member.id + ".ended", f"{kind} {text}")
            if kind in (LOST, UNVERIFIED):
                name = "cut-short" if kind == LOST else UNVERIFIED
                self.problem(name, f"{roster.step(member).label}: {member.name} {text}{member.place}")

    def note_missing_work(self, plan: Plan) -> None:
        for each in plan.steps:
            if each.step.number not in plan.roster.found and not each.step.is_optional:
                self.problem("nothing-found", f"{each.step.label}: found no {each.sought()}")

    def report(self, plan: Plan) -> None:
        for name in sorted({each.name for each in plan.uncovered}):
            first, *others = [each for each in plan.uncovered if each.name == name]
            pids = f"{first.pid} and {len(others)} more" if others else first.pid
            cure = f"add {first.step} to steps, or set ignore: ['^{name}$']"
            self.problem("uncovered", f"No step covers {name} (pid {pids}), which may lose a job: {cure}")
        for text in self._endings.values():
            log.report(f"End: {text}")
        for member in plan.progress.busy:
            if member.part is Part.WORKER and member.id not in self._endings:
                log.report(f"End: {member.name} was still running")
