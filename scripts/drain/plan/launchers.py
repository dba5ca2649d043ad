"""A suspended launcher can neither restart nor kill a worker, and leaves its exit status to be read.

A restarter stays suspended to the end. Any other launcher goes on when the work under it has ended. It may then exit,
run something else, or start the work again, and watching it shows which.
"""

from __future__ import annotations

from typing import Iterator

from drain.model.catalog import Role
from drain.model.snapshot import Process
from drain.plan.parts import is_under_a_loop, programs_of
from drain.plan.roster import Roster
from drain.plan.shell import Loop
from drain.plan.tree import started_together
from drain.plan.values import FAILED, HANDLING_SECONDS, Action, Member, Part, Reach, Verb

# A launcher that may never exit is watched for this long. One that has served only this work gets longer.
WATCH_SECONDS = 3
LONG_WATCH_SECONDS = 10
# A line that is this slow may be waiting for a supervisor that the catalog does not know.
SLOW_LINE_SECONDS = 10
# A worker has passed its signal on by then, and has not yet killed.
FORWARDING_SECONDS = 0.2


def is_protected(roster: Roster, member: Member) -> bool:
    """Whether its exit must be kept from starting new work, or from killing other work."""
    if member.part is Part.WORKER:
        return not roster.stays_up(member)
    is_named = member.reach is not Reach.INCIDENTAL and not roster.step(member).only_waits
    return is_named or roster.is_marked(member.id, "restarter")


class Launcher:
    def __init__(self, roster: Roster, member: Member, process: Process) -> None:
        self.roster = roster
        self.tree = roster.tree
        self._member = member
        self.process = process
        self._program = roster.program(member)
        self._script = roster.tree.script(process)
        self._children = roster.children(member.id)
        self._is_named = member.reach is not Reach.INCIDENTAL
        self._has_turn = member.step in roster.turns
        self.had_worker = roster.leads_to_worker(member)
        self._has_moved_on = roster.has_moved_on(member)
        self._keeps_a_child = any(not each.has_ended for each in self._children)
        # With its child still there it has nothing to go on with, and su would wake that child.
        self._goes_on = self._has_moved_on or not self._keeps_a_child
        self._is_left_alone = roster.step(member).only_waits or self._program.starts_nothing

    @property
    def may_repeat(self) -> bool:
        if self._program.shell:
            return self._script.loop is not Loop.NONE
        return self._program.role is not Role.LAUNCHER and not self._program.starts_nothing

    @property
    def is_held(self) -> bool:
        return self.roster.is_marked(self._member.id, "restarter")

    def hold_if_it_restarts(self) -> None:
        roster = self.roster
        if self._is_left_alone:
            return
        has_work = any(is_protected(roster, each) for each in roster.family(self._member)[1:])
        is_known = self._program.restarts_work or self._script.repeats_one_program
        # One that has no work at the moment would soon start some.
        if is_known and (has_work or (self._is_named and self._has_turn)):
            roster.mark(self._member.id, "restarter")
        elif not self.is_held and self._repeats():
            roster.mark(self._member.id, "restarter")
            # It may have had more to do for the job that it has just begun.
            is_at_work = any(not each.has_ended and each.program != "sleep" for each in self._children)
            if is_at_work and not self.had_worker and roster.step(self._member).guesses:
                roster.mark(self._member.id, "silent")

    def _repeats(self) -> bool:
        roster, since = self.roster, self._member.since
        running = [(each, self.tree.by_id[each.id]) for each in self._children if not each.has_ended]
        if self.process.files.sockets and any(process.started < since for _, process in running):
            # It may read its workers' output from sockets, so it goes on while the first ones are busy.
            return False
        ended_work = roster.ended_work(self._member)
        ended_keys = {each.key for each in self._children if each.has_ended}
        for child, process in running:
            if process.started < since:
                continue
            if ended_work and (roster.leads_to_worker(child) or (child.key in ended_work and not process.is_fork)):
                return self._program.shell or self.may_repeat
            if child.key in ended_keys and self.may_repeat and self._is_next_round(process):
                return True
        return False

    def _is_next_round(self, child: Process) -> bool:
        """A job may itself run one program many times, or sleep in a loop until something is ready."""
        loop = self._script.loop
        if (
            self._program.shell
            and (child.is_fork or not child.command)
            and not self.tree.children(child)
            and self.tree.age(child) < 1
        ):
            # It is about to run a program, which may be that sleep.
            return False
        if self.tree.program(child).role is Role.PAUSE:
            return loop is Loop.ENDLESS and bool(self._script.rests & {"$", child.command.rpartition(" ")[2]})
        return self.had_worker or loop is Loop.ENDLESS or (loop is not Loop.LIST and not self._is_job_of_a_loop())

    def _is_job_of_a_loop(self) -> bool:
        return not self.process.is_fork and is_under_a_loop(self.tree, self.process)

    def watch(self, idle_seconds: float) -> tuple[bool, bool]:
        """With nothing busy under it, returns whether it may have more to do, and whether to watch it closely."""
        roster, member, process = self.roster, self._member, self.process
        if self.is_held:
            served = roster.times.get((member.id, "served"))
            is_watched = self._is_needed() or (served is not None and self.tree.now < served + WATCH_SECONDS)
            return is_watched, is_watched
        if not self._goes_on or not (self._has_moved_on or self._is_named) or self._program.starts_nothing:
            return False, False
        is_watched = idle_seconds < WATCH_SECONDS
        if self._keeps_a_child or process.has_terminal or roster.has_bystanders(member, process):
            return is_watched, is_watched
        if self._ends_by_itself():
            return True, is_watched and self.may_repeat
        if idle_seconds < (WATCH_SECONDS if self._is_named else LONG_WATCH_SECONDS) or not self._has_turn:
            return True, self._has_turn
        if not roster.step(member).only_waits:
            roster.mark(member.id, "restarter")
        if not self._children and not process.waits_on_a_pipe:
            roster.mark(member.id, "silent")
        return False, False

    def _ends_by_itself(self) -> bool:
        if not self.may_repeat:
            return True
        if self.had_worker:
            return self._is_named and not self._program.shell
        if self._program.shell:
            return self._script.loop is not Loop.ENDLESS and not self.process.waits_on_a_pipe
        return self._is_job_of_a_loop()

    def actions(self, has_busy_child: bool) -> Iterator[Action]:
        roster, member, process = self.roster, self._member, self.process
        branches = [each for each in self._children if any(map(self._is_exiting_worker, roster.family(each)))]
        if self._is_left_alone:
            return
        if self.is_held:
            yield from self._hold(has_busy_child)
        elif not has_busy_child:
            if process.is_suspended and self._goes_on:
                roster.mark(member.id, "woken")
                yield Action(Verb.WAKE, member.step, member.id)
        elif process.is_suspended or not branches:
            return
        elif can_pause(roster, process):
            yield Action(Verb.SUSPEND, member.step, member.id)
        elif branches[1:] and not process.files.sockets:
            yield from self._suspend("which might end one worker when another exits")

    def _is_exiting_worker(self, member: Member) -> bool:
        return member.part is Part.WORKER and not member.has_ended and not self.roster.stays_up(member)

    def _hold(self, has_busy_child: bool) -> Iterator[Action]:
        roster, member, process = self.roster, self._member, self.process
        if member.program == "pm2" and (member.id, FAILED) not in roster.times:
            # pm2 reads its workers' output from sockets, so they would block if it stayed suspended.
            if not process.is_suspended:
                yield Action(Verb.DISARM, member.step, member.id, note=f"Told {member.name} to restart nothing")
            # It logs a death by INT as a clean exit. So it rests just after that signal, and leaves a zombie to read.
            rests = has_busy_child and self.tree.now < roster.times.get((member.id, "INT"), 0) + HANDLING_SECONDS
            if rests or process.is_suspended:
                yield Action(Verb.SUSPEND if rests else Verb.WAKE, member.step, member.id)
        elif self.tree.is_login_shell(process):
            # tmux would wake it. On INT it gives up the loop that was typed into it, and leaves its program running.
            if not roster.is_marked(member.id, "INT"):
                yield Action(Verb.TELL, member.step, member.id, ("INT",))
        elif self._is_needed():
            roster.times[member.id, "served"] = self.tree.now
            if process.is_suspended:
                yield Action(Verb.WAKE, member.step, member.id, note=f"Woke {member.name} for a caller")
        elif not process.is_suspended and not roster.rules.lets_run(process):
            yield from self._suspend("which would start more work")

    def _suspend(self, reason: str) -> Iterator[Action]:
        """Workers would block on a full pipe, so what their launcher was reading is read in its place."""
        member, pipes = self._member, self.process.files.pipes
        yield Action(Verb.SUSPEND, member.step, member.id, note=f"Suspended {member.name}, {reason}")
        if pipes and (self._program.relays_output or self._program.role is not Role.SUPERVISOR):
            yield Action(Verb.READ_OUTPUT, member.step, member.id, tuple(map(str, pipes)))

    def _is_needed(self) -> bool:
        """A suspended supervisor runs while a job or one of the user's lines needs it.

        What it starts meanwhile is drained too.
        """
        roster, age = self.roster, self.roster.situation.line_age
        if self._program.role in (Role.LAUNCHER, Role.RUNNER) or self._member.program == "pm2":
            return False
        if self._program.role is not Role.SUPERVISOR:
            return age is not None and age >= SLOW_LINE_SECONDS
        clients = self.tree.running(self._program.client)
        if age is not None:
            return bool(clients)
        return not roster.rules.instance_stays and any(map(roster.is_run_by_work, clients))


def can_pause(roster: Roster, process: Process) -> bool:
    """Whether nothing under a process can need it meanwhile: it has no terminal, and reads no pipe or socket."""
    program = roster.tree.program(process)
    if process.has_terminal or would_be_hung_up(roster, process):
        return False
    only_waits = program.role is Role.LAUNCHER and not program.shell
    return only_waits or not (process.files.pipes or process.files.sockets)


def would_be_hung_up(roster: Roster, process: Process) -> bool:
    """The kernel sends HUP to a process group with a suspended member when it loses its last parent in the session.

    supervisord gives each program such a group, which then hangs on that program's exit.
    """
    line = roster.tree.lineage(process)
    outside = next((place for place, each in enumerate(line) if each.group != process.group), 0)
    if not outside or line[outside].session != process.session:
        return False
    links = [roster.members.get(each.id) for each in line[outside - 1 : outside + 1] if each is not process]
    return any(each and each.part is not Part.LAUNCHER for each in links)


def may_forward(roster: Roster, worker: Member, process: Process) -> list[Process]:
    """Returns the programs that an unknown worker may pass its signal on to. One that talks to a queue has none."""
    is_plain = not roster.program(worker).is_workload and process.threads == 1 and not process.files.sockets
    return [each for each in programs_of(roster.tree, process) if each.id in roster.members] if is_plain else []


def exposed_programs(roster: Roster, worker: Member, process: Process) -> list[Process]:
    """Returns the programs that it has run since it started, and that would die of the signal if it passed that on."""
    tree = roster.tree
    programs = [] if tree.program(process).shell else may_forward(roster, worker, process)
    return [
        each
        for each in programs
        if started_together(process, each)
        and tree.program(each).role is not Role.LAUNCHER
        and not tree.handles(each, worker.signal)
    ]


def keep_from_killing(roster: Roster, worker: Member, process: Process, told_seconds: float) -> Iterator[Action]:
    """A worker that may have passed its signal on may kill next, so it rests until its program has ended."""
    programs = may_forward(roster, worker, process)
    if any(roster.tree.handles(each, worker.signal) for each in programs):
        if process.state == "S" and told_seconds >= FORWARDING_SECONDS and can_pause(roster, process):
            yield Action(
                Verb.SUSPEND, worker.step, worker.id, note=f"Suspended {worker.name} until its program has ended"
            )
    elif process.is_suspended and not roster.tree.is_booting(process):
        yield Action(Verb.WAKE, worker.step, worker.id)
