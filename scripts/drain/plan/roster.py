"""The members of the plan. They form a tree with the shape of the process tree, which grows as the steps claim work."""

from __future__ import annotations

import re
from typing import Callable, Iterable

from drain.model.catalog import Program, Role
from drain.model.regex import matches
from drain.model.settings import Step
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process
from drain.plan.parts import Parts, was_started_beside
from drain.plan.tree import Tree
from drain.plan.values import Action, Handler, Member, Memory, Part, Reach, Situation, Verb


class Rules:
    """What differs between an instance that is leaving and one that stays, for one plan."""

    instance_stays = False

    def __init__(self, roster: Roster) -> None:
        self.roster = roster

    def spares(self, process: Process) -> bool:
        return False

    def claim_the_rest(self) -> Iterable[Action]:
        """This comes when the steps have claimed their work."""
        return ()

    def lets_run(self, launcher: Process) -> bool:
        return False

    def held_back(self, busy: list[Member]) -> set[str]:
        """Returns the workers that must not be told yet."""
        return set()


def key_of(program: Program, command: str) -> str:
    """Returns a command's program and script, without the arguments that change from one job to the next."""
    if program.is_workload:
        return program.name
    if program.role is Role.PAUSE or " -c " in command:
        return command
    return str(re.findall(r"^[^ ]*(?: [^ ]*[./][^ ]*)?", command)[0])


class Roster:
    def __init__(self, tree: Tree, memory: Memory, situation: Situation, rules: Callable[[Roster], Rules]) -> None:
        self.tree = tree
        self.situation = situation
        self.members: dict[str, Member] = {}
        self.found = dict(memory.found)
        self.units = dict(memory.units)
        self.marks = dict(memory.marks)
        self.times = dict(memory.times)
        self.sqsd = memory.sqsd
        self.upstreams = memory.upstreams
        self.turns = memory.turns
        self.rules = rules(self)
        self._placed: set[str] = set()
        self._matches: dict[int, dict[str, Reach]] = {}
        self._children: dict[str, dict[str, None]] = {}
        for member in memory.members.values():
            self.put(member)

    def memory(self) -> Memory:
        return Memory(
            self.members, self.found, self.units, self.marks, self.times, self.sqsd, self.upstreams, self.turns
        )

    def step(self, member: Member) -> Step:
        return self.tree.settings.step(member.step)

    def parts(self, step: Step) -> Parts:
        return Parts(self.tree, step, self.marks, self.situation.time_used)

    def program(self, member: Member) -> Program:
        return self.tree.settings.catalog.named(member.program)

    def live(self) -> list[tuple[Member, Process]]:
        """Returns the members that still run, the oldest first."""
        return [(self.members[each.id], each) for each in self.tree.processes if each.id in self.members]

    def children(self, member_id: str) -> list[Member]:
        return [self.members[each] for each in self._children.get(member_id, ())]

    def family(self, member: Member) -> list[Member]:
        return [member, *(each for child in self.children(member.id) for each in self.family(child))]

    def above(self, member: Member) -> list[Member]:
        parent = self.members.get(member.parent)
        return [parent, *self.above(parent)] if parent else []

    def is_run_by_work(self, process: Process) -> bool:
        above = (self.members.get(each.id) for each in self.tree.lineage(process))
        return any(each and each.part is not Part.LAUNCHER for each in above)

    def is_marked(self, process_id: str, word: str) -> bool:
        return f"{process_id}.{word}" in self.marks

    def mark(self, process_id: str, word: str, text: str = "") -> None:
        self.marks.setdefault(f"{process_id}.{word}", text)

    def seconds_since(self, subject: str, event: str) -> float:
        """The first question starts the count."""
        return self.tree.now - self.times.setdefault((subject, event), self.tree.now)

    def told_at(self, worker: Member) -> float | None:
        return self.times.get((worker.id, Verb.TELL))

    def stays_up(self, worker: Member) -> bool:
        """Such a worker does not exit when it has finished, so nothing will restart it."""
        return worker.signal == NO_SIGNAL or (bool(self.program(worker).idle_title) and not self.situation.last_call)

    def has_status_worth_seeing(self, job: Member) -> bool:
        """A kill of a pool's member, or of a program whose parent rests, shows for a moment in its zombie."""
        parent = self.members.get(job.parent)
        if not parent or parent.part is not Part.WORKER or parent.id not in self.tree.by_id:
            return False
        is_in_pool = self.program(parent).takes_jobs and self.marks.get(job.id + ".fork") == "pool"
        return is_in_pool or self.tree.by_id[parent.id].is_suspended

    def is_told_by_its_unit(self, member: Member) -> bool:
        return member.unit in self.units and self.units[member.unit].runs_its_stop

    def may_touch(self, process: Process) -> bool:
        if self.tree.is_off_limits(process):
            return False
        return process.id in self.members or self.is_marked(process.id, "fork") or not self.rules.spares(process)

    def matches(self, step: Step) -> dict[str, Reach]:
        """Returns the processes that a step's pattern matches, as NAMED, and their ancestors, as UNDER."""
        if step.number not in self._matches:
            tree, pattern = self.tree, step.option("match")
            named = [each for each in tree.processes if pattern and matches(pattern, each.command)]
            named = [each for each in named if self.may_touch(each)]
            self._matches[step.number] = {above.id: Reach.UNDER for each in named for above in tree.lineage(each)}
            self._matches[step.number].update({each.id: Reach.NAMED for each in named})
        return self._matches[step.number]

    def claim(self, step: Step, process: Process, reach: Reach = Reach.NAMED) -> None:
        """Takes in a process that a step has found."""
        if self.place(step, process, reach):
            self.found.setdefault(step.number, self.members[process.id].name)

    def place(self, step: Step, process: Process, reach: Reach, beside: Member | None = None) -> bool:
        """Gives a process its part, unless it has one that lasts. Returns whether it is a member."""
        parts, known = self.parts(step), self.members.get(process.id)
        if not self.may_touch(process) or (reach is not Reach.NAMED and not parts.leads_to_work(process)):
            return False
        if known and (process.id in self._placed or self._keeps_its_part(known, process)):
            return True
        if self.is_marked(process.id, "fork"):
            self.follow_job(step, process)
            return True
        self._placed.add(process.id)
        leads_to_a_match = any(child.id in self.matches(step) for child in self.tree.children(process))
        above = (self.members.get(each.id) for each in self.tree.lineage(process)[1:])
        is_restart = any(each and 0 < each.since <= process.started for each in above)
        self.add(step, process, parts.part_of(process, reach, leads_to_a_match, is_restart), reach, beside)
        return True

    def _keeps_its_part(self, member: Member, process: Process) -> bool:
        if member.part is Part.WORKER:
            # One that is still booting sets its handler later.
            return member.handler is not Handler.NONE or self.told_at(member) is not None
        if self.step(member).only_waits:
            return True
        if member.part is Part.JOB or member.reach is Reach.INCIDENTAL:
            return False
        # A shell that has run `exec` is another program, and one that has started nothing may yet set a trap.
        program = self.tree.program(process)
        has_launched = bool(self.children(member.id)) or self.is_marked(member.id, "restarter")
        return program.name == member.program and (has_launched or not program.shell)

    def keep_as_job(self, member: Member) -> None:
        """This lasts for one plan. A launcher keeps its part."""
        if member.part is not Part.LAUNCHER:
            self._placed.add(member.id)
            self.put(member._replace(part=Part.JOB))

    def follow_job(self, step: Step, process: Process, parent: str | None = None) -> None:
        if process.id not in self.members:
            self.add(step, process, Part.JOB, Reach.INCIDENTAL, parent=parent)

    def add(
        self,
        step: Step,
        process: Process,
        part: Part,
        reach: Reach,
        beside: Member | None = None,
        parent: str | None = None,
    ) -> None:
        """Adds a member or changes its part, and adds the launchers above it and the work under it."""
        known, program = self.members.get(process.id), self.tree.program(process)
        if known and known.since:
            parent = known.parent
        elif parent is None:
            parent = beside.parent if beside else self.add_parent(step, self.tree.parent(process))
        member = Member(
            id=process.id,
            step=step.number,
            part=part,
            reach=reach,
            program=program.name,
            name=f"pid {process.pid} ({program.name if program.is_workload else process.name})",
            since=(known and known.since) or self.tree.now,
            parent=parent,
            key=key_of(program, process.command),
            group=process.group,
            unit=self.tree.unit_of(process),
            beside=beside.id if beside else known.beside if known else "",
        )
        if part is Part.WORKER:
            member = self.parts(step).as_worker(member, process)
            if self.is_told_by_its_unit(member):
                member = member._replace(signal="TERM")
        self.put(member)
        if part is not Part.LAUNCHER:
            self.add_forks(member, process)
        elif reach is not Reach.INCIDENTAL:
            self.add_children(member, process, is_first_time=True)

    def put(self, member: Member) -> None:
        if member.id in self.members:
            self.remove(self.members[member.id])
        self.members[member.id] = member
        self._children.setdefault(member.parent, {})[member.id] = None

    def remove(self, member: Member) -> None:
        del self.members[member.id], self._children[member.parent][member.id]

    def add_parent(self, step: Step, parent: Process | None) -> str:
        if parent and parent.id not in self.members and self.may_touch(parent):
            program = self.tree.program(parent)
            if program.starts_nothing or not (program.does_no_work or program.role in (Role.HOST, Role.SCHEDULER)):
                self.add(step, parent, Part.LAUNCHER, Reach.INCIDENTAL)
        return parent.id if parent and parent.id in self.members else ""

    def add_forks(self, member: Member, process: Process) -> None:
        """What runs under a worker is its own business, and would drop its work if it were signalled too."""
        for child in self.tree.children(process):
            if not self._is_helpers_fork(child, process):
                self.add_fork(member, child)

    def add_fork(self, member: Member, child: Process) -> None:
        tree, step, program = self.tree, self.step(member), self.tree.program(child)
        known = self.members.get(child.id)
        if (known and known.reach is not Reach.INCIDENTAL) or tree.is_off_limits(child) or tree.is_ignored(child):
            return
        if program.does_no_work:
            if program.starts_nothing:
                self.add_forks(member, child)
            return
        if self.is_marked(child.id, "fork"):
            self.follow_job(step, child, member.id)
            return
        # A server passes no signal on to a queue worker that one of its forks has started, as uWSGI's vassals do.
        is_attached = program.takes_jobs and step.guesses and member.part is Part.JOB
        above = map(self.program, [member, *self.above(member)])
        is_under_workload = any(each.takes_jobs if is_attached else each.is_workload for each in above)
        # The nginx and process steps ask only for the program that they name.
        is_covered = step.type != "nginx" and (step.type != "process" or child.id in self.matches(step))
        may_be_beside = member.part is Part.WORKER and (child.started < member.since or program.takes_jobs)
        worker = tree.parent(child) if may_be_beside else None
        if program.is_workload and not is_under_workload and not step.only_waits:
            # A known program does not count on a stranger above it to pass the right signal on.
            self.add(step, child, Part.WORKER, Reach.UNDER, parent=member.id)
        elif (
            worker
            and worker.id == member.id
            and was_started_beside(tree, child, worker, self.stays_up(member), is_covered)
        ):
            if is_covered:
                self.place(step, child, Reach.UNDER, beside=member)
        else:
            if member.part is Part.WORKER or self.is_marked(member.id, "fork"):
                self.mark(child.id, "fork", "pool" if tree.is_own_fork(child) else "")
            self.follow_job(step, child, member.id)

    def add_children(self, launcher: Member, process: Process, is_first_time: bool = False) -> None:
        """Places what a launcher runs.

        What it runs after its worker is only waited for, unless it is that work again.
        """
        tree, step = self.tree, self.step(launcher)
        wanted, is_named = self.matches(step), launcher.reach is not Reach.INCIDENTAL
        is_supervisor = self.program(launcher).role is Role.SUPERVISOR
        reach = Reach.SUPERVISED if is_supervisor else Reach.UNDER
        earlier = self.ended_work(launcher)
        is_past_its_work = bool(earlier) or self.is_marked(launcher.id, "woken")
        narrows = is_first_time and any(child.id in wanted for child in tree.children(process))
        # The programs at the far end of a pipeline come last. They end when the worker's output does.
        for child in sorted(tree.children(process), key=self.is_piped_to):
            known, program = self.members.get(child.id), tree.program(child)
            is_new = is_first_time or child.started >= launcher.since or (is_named and child.id in wanted)
            if not (known.reach is Reach.INCIDENTAL if known else is_new) or not self.may_touch(child):
                continue
            is_piped = self.is_piped_to(child)
            # A program that takes the launcher's own output ends only after the launcher.
            if self._is_helpers_fork(child, process) or (is_piped and child.files.input in process.files.outputs):
                continue
            repeated = earlier.get(key_of(program, child.command))
            if repeated is Part.LAUNCHER and not child.is_fork:
                # Until it has started its worker, it could pass for one.
                self.add(step, child, Part.LAUNCHER, reach)
            elif repeated is Part.WORKER:
                self.mark(child.id, "repeated")
                self.place(step, child, reach)
            elif is_piped and self.leads_to_worker(launcher):
                if program.role is not Role.HELPER:
                    self.follow_job(step, child)
            elif is_named and (is_supervisor or not is_past_its_work or child.id in wanted):
                if child.id in wanted or not narrows:
                    self.place(step, child, wanted.get(child.id, reach))
            elif not is_supervisor and program.role is not Role.HELPER and self._may_follow(launcher, process):
                self.follow_job(step, child)

    def _may_follow(self, launcher: Member, process: Process) -> bool:
        """An unknown parent that has other children too may start anything, for any reason."""
        return self.has_moved_on(launcher) and (
            self.program(launcher).role is Role.LAUNCHER or not self.has_bystanders(launcher, process)
        )

    def ended_work(self, launcher: Member) -> dict[str, Part]:
        """Returns the parts of the workers that have ended under a launcher, and of their own launchers, by key."""
        ended = [each for child in self.children(launcher.id) if child.has_ended for each in self.family(child)]
        return {each.key: each.part for each in ended if self.leads_to_worker(each)}

    def leads_to_worker(self, member: Member) -> bool:
        return any(each.part is Part.WORKER for each in self.family(member))

    def has_moved_on(self, launcher: Member) -> bool:
        return any(child.has_ended for child in self.children(launcher.id)) or self.is_marked(launcher.id, "woken")

    def has_bystanders(self, launcher: Member, process: Process) -> bool:
        return any(
            child.id not in self.members
            and (child.started < launcher.since or self.tree.program(child).role is Role.HELPER)
            for child in self.tree.children(process)
        )

    def is_piped_to(self, process: Process) -> bool:
        parent, source = self.tree.parent(process), process.files.input
        return bool(
            parent and self.tree.program(parent).shell and source.startswith("pipe:") and source != parent.files.input
        )

    def _is_helpers_fork(self, child: Process, parent: Process) -> bool:
        """Redis saves its data in a fork."""
        return self.tree.program(parent).starts_nothing and self.tree.is_own_fork(child)
