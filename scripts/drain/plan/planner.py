"""The plan: who takes part, what to change now, and what to wait for. Making it changes nothing."""

from __future__ import annotations

from typing import Callable, NamedTuple

from drain.model.settings import Settings
from drain.model.snapshot import Question, Snapshot, Topic, pid_of
from drain.plan.follow import adopt_recorded, follow_others, follow_workers, note_exits
from drain.plan.progress import Progress
from drain.plan.roster import Roster, Rules
from drain.plan.steps import STEP_TYPES, StepType
from drain.plan.telling import Telling, protections
from drain.plan.tree import Tree
from drain.plan.uncovered import Uncovered, find_uncovered
from drain.plan.units import finish_units
from drain.plan.values import Action, Member, Memory, Part, Reach, Situation, Verb

# These are made whenever the process is found in the other state. Any other action is made once.
REPEATED = (Verb.SUSPEND, Verb.WAKE, Verb.TELL)


class Plan(NamedTuple):
    roster: Roster
    progress: Progress
    steps: tuple[StepType, ...]
    actions: tuple[Action, ...]
    # This says what each busy step waits for, by its number.
    waiting: dict[int, str]
    ended: list[Member]
    uncovered: list[Uncovered]
    # The plan holds only if the snapshot has answered all of these.
    questions: frozenset[Question]

    @property
    def is_unsettled(self) -> bool:
        """Whether something may change soon, with no sign of it."""
        return (
            bool(self.actions)
            or self.progress.is_unsettled
            or any(each.topic is Topic.CHANGING_UNIT for each in self.questions)
        )

    @property
    def is_between_jobs(self) -> bool:
        """A job has ended, and a login's shell or a unit may be about to run its next command."""
        return any(each.part is Part.JOB and each.reach is Reach.INCIDENTAL and not each.parent for each in self.ended)

    def watched(self) -> list[str]:
        """Returns the processes whose exit calls for a new plan. A job may run thousands of short programs."""
        roster = self.roster
        programs = [member for member, _ in roster.live() if roster.has_status_worth_seeing(member)]
        return [each.id for each in [*self.progress.busy, *programs]]

    def signs(self) -> tuple[list[int], list[int]]:
        """Returns the pids whose titles matter, and one pid in each network whose requests are waited for."""
        roster, tree = self.roster, self.roster.tree
        titled = [pid_of(each.id) for each in self.progress.busy if roster.program(each).idle_title]
        counted = (each.subject for each in self.questions if each.topic is Topic.CONNECTIONS)
        networks = {each.partition(" ")[0] for each in counted if tree.snapshot.connections.get(each)}
        inside = {
            each.files.network: each.pid
            for each in tree.processes
            if each.files.network in networks and each.files.program
        }
        return titled, sorted(inside.values())


def make_plan(
    snapshot: Snapshot, settings: Settings, memory: Memory, situation: Situation, rules: Callable[[Roster], Rules]
) -> Plan:
    tree = Tree(snapshot, settings)
    roster = Roster(tree, memory, situation, rules)
    steps = tuple(STEP_TYPES[step.type](roster, step) for step in settings.steps)
    ended = note_exits(roster)
    adopt_recorded(roster)
    follow_workers(roster)
    for each in sorted(steps, key=lambda each: each.rank):
        each.find()
    others_actions = list(roster.rules.claim_the_rest())
    follow_others(roster)

    others = {each.step.number: each.waits_for() for each in steps}
    has_open_front = take_turns(roster, steps, others)
    progress = Progress(roster)
    stops, units = finish_units(roster, is_all_idle=not progress.active)
    wanted = [*others_actions, *protections(roster), *Telling(roster, progress, has_open_front).actions(), *stops]
    actions: dict[tuple[str, Verb], Action] = {}
    for action in sorted(wanted, key=lambda each: each.verb.value):
        if action.verb in REPEATED or (action.subject, action.verb) not in roster.times:
            actions.setdefault((action.subject, action.verb), action)
    waiting = {
        number: progress.describe(number) or other or units.get(number, "")
        if number in roster.turns
        else "its turn, after the requests before it"
        for number, other in others.items()
    }
    return Plan(
        roster=roster,
        progress=progress,
        steps=steps,
        actions=tuple(actions.values()),
        waiting={number: text for number, text in waiting.items() if text},
        ended=ended,
        uncovered=list(find_uncovered(roster)),
        questions=frozenset(tree.questions),
    )


def take_turns(roster: Roster, steps: tuple[StepType, ...], others: dict[int, str]) -> bool:
    """Notes the steps whose turn has come. Returns whether a step that takes requests still has some."""
    working = {member.step for member, _ in roster.live() if member.part is not Part.LAUNCHER}
    has_open_front = False
    for each in steps:
        number = each.step.number
        if not (each.follows_requests and has_open_front) or roster.situation.last_call:
            roster.turns |= {number}
        has_open_front |= each.step.takes_requests and (number in working or bool(others[number]))
    return has_open_front
