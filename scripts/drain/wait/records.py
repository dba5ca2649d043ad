"""The plan is written down as it grows.

A command that takes over reads it back, and so does one for another hook whose step names the same work. By then a
worker may have exited, removed its pid file or changed its title.
"""

from __future__ import annotations

import re
from typing import Iterator

from drain.act.state import Folder, State
from drain.host.processes import is_running
from drain.model.regex import matches
from drain.model.settings import Step
from drain.model.snapshot import Snapshot, pid_of
from drain.plan.roster import Roster
from drain.plan.values import Member, Memory, Part, Reach
from drain.wait.survey import Survey


class Records:
    def __init__(self, state: State) -> None:
        self.state = state
        self._written: set[tuple[str, str]] = set()

    def keep(self, roster: Roster) -> None:
        for number in roster.found:
            self._write("plan", f"{roster.tree.settings.step(number).key} - found")
        for member, _ in roster.live():
            if is_worth_recording(roster, member):
                name = member.name.replace("\n", " ")
                words = f"{member.id} {member.part.name.lower()} {member.program} {member.signal or '-'} {name}"
                self._write("plan", f"{roster.step(member).key} {words}")
        for each in roster.upstreams:
            self._write("upstreams", each)
        if roster.sqsd:
            self._write("sqsd", roster.sqsd, "w")
        for name, text in roster.marks.items():
            self.state.mark(name, text)

    def _write(self, name: str, line: str, mode: str = "a") -> None:
        if (name, line) not in self._written:
            self._written.add((name, line))
            self.state.write(name, line, mode)


def is_worth_recording(roster: Roster, member: Member) -> bool:
    """The jobs of a long drain are many, and a later command finds those that still have their launcher."""
    if member.part is not Part.JOB:
        return member.reach is not Reach.INCIDENTAL
    parent = roster.members.get(member.parent)
    return not parent or parent.part is not Part.LAUNCHER


def recorded_members(folder: Folder, step: int, key: str = "") -> Iterator[Member]:
    for line in folder.lines("plan"):
        found = re.fullmatch(r"(\S+) (\d+:\d+) (worker|job|launcher) (\S*) (\S*) (.*)", line)
        if found and key in ("", found[1]):
            part = Part[found[3].upper()]
            reach = Reach.INCIDENTAL if part is Part.JOB else Reach.NAMED
            yield Member(found[2], step, part, reach, found[4], found[6], signal=found[5].strip("-"))


def recall(state: State, survey: Survey, now: float) -> Memory:
    members, found = {}, {}
    for step in reversed(survey.settings.steps):
        for folder in state.folders():
            if folder.has_drain(now):
                members.update({each.id: each for each in recorded_members(folder, step.number, step.key)})
                if f"{step.key} - found" in folder.lines("plan"):
                    found[step.number] = ""
        # These files are from the first release of this script.
        name = f"{step.number}-{step.type}"
        if state.has(name + ".found"):
            found[step.number] = ""
        for each in state.lines(name + ".processes"):
            members.setdefault(each, Member(each, step.number, Part.JOB, Reach.NAMED, "", f"pid {pid_of(each)}"))
            if not is_running(each):
                mark_orphans(state, step, survey.reader.take_snapshot(frozenset()))
    return Memory(members, found, sqsd=state.read("sqsd"), upstreams=tuple(state.lines("upstreams")))


def mark_orphans(state: State, step: Step, snapshot: Snapshot) -> None:
    """The forks that a worker left behind have been told already, whatever a pattern matches."""
    for each in snapshot.processes if step.option("match") else []:
        if each.is_fork and each.parent == 1 and matches(step.option("match"), each.command):
            state.mark(each.id + ".fork")
