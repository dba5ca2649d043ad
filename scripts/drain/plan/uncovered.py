"""A queue worker that no step covers loses its job with the instance. It is reported, and never signalled."""

from __future__ import annotations

from typing import Iterator, NamedTuple

from drain.model.snapshot import Process, Topic
from drain.plan.pid_files import named_by
from drain.plan.roster import Roster
from drain.plan.steps import SQSD_PID_FILE, STEP_TYPES


class Uncovered(NamedTuple):
    name: str
    pid: int
    # This type of step would cover it.
    step: str


def find_uncovered(roster: Roster) -> Iterator[Uncovered]:
    tree = roster.tree

    def is_left(process: Process) -> bool:
        """Another hook's drain leaves a mark on what it has told, and holds the instance for it."""
        return process.id not in roster.members and not any(name.startswith(process.id + ".") for name in roster.marks)

    for each in tree.processes:
        program = tree.program(each)
        if program.takes_jobs and tree.is_main(each):
            tree.ask(Topic.PROCESS, each.id)
            is_excused = tree.is_ignored(each) or tree.is_orchestrated(each) or tree.shows_idle(each)
            if is_left(each) and roster.may_touch(each) and not is_excused:
                yield Uncovered(program.name, each.pid, program.name if program.name in STEP_TYPES else "auto")
    if not roster.sqsd and not tree.ignores("sqsd"):
        sqsd = named_by(roster, SQSD_PID_FILE)
        if sqsd and is_left(sqsd):
            yield Uncovered("sqsd", sqsd.pid, "beanstalkWorker")
