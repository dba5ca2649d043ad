"""A worker that has been told never takes work again, so something has to start a new one.

That is its way back: the nearest loop, supervisor, container or unit above it.
"""

from __future__ import annotations

from typing import Iterator, NamedTuple

from drain.model.catalog import Role
from drain.model.regex import matches
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process, Topic
from drain.plan.launchers import may_forward
from drain.plan.parts import programs_of
from drain.plan.roster import Roster
from drain.plan.telling import has_had_a_stop_signal
from drain.plan.tree import started_together
from drain.plan.values import Handler, Member, Part

NO_SUPERVISOR = "it has no supervisor that could start it again"


class Way(NamedTuple):
    # This is an entry for the journal. Its second word is the root: the topmost process that a restart would replace.
    entry: tuple[str, ...] = ()
    refusal: str = ""


def way_back(roster: Roster, member: Member) -> Way:
    tree = roster.tree
    process = tree.by_id[member.id]
    if member.handler is Handler.NONE:
        return Way(refusal=f"it has no handler for {member.signal}, which would end its job")
    if member.part is Part.WORKER and supervises_without_a_handler(roster, member, process):
        return Way(refusal=f"it seems to supervise a program that has no handler for {member.signal}")
    line = tree.lineage(process)
    if any(each in tree.running("pm2") for each in line):
        return Way(refusal="pm2 restarts nothing, ever again, once it has been told to hold back")
    refusal = NO_SUPERVISOR
    for below, each in zip([process, *line], line):
        program, container = tree.program(each), tree.first_in_container.get(each.pid)
        if starts_work_again(roster, each):
            return Way(("restart_loop", each.id))
        if program.role is Role.HOST:
            return Way(refusal=refusal)
        if program.name == "runit" and each.name == "runsv" and below is not each:
            return alone(roster, [below], "its supervisor's program", "restart_runit", below.id, each.id)
        if program.name == "supervisord" and below is not each:
            tree.ask(Topic.PROGRAMS, each.id)
            address = tree.snapshot.programs.get(each.id, {}).get(below.inner_pid or below.pid)
            if address:
                return alone(
                    roster, [below], "its supervisor's program", "restart_supervisord", below.id, each.id, *address
                )
            refusal = "its supervisord does not answer on a Unix socket without a password"
        if container and container.removes_itself:
            return Way(refusal=f"container {container.name} removes itself when it exits")
        if container:
            return alone(roster, [each], f"container {container.name}", "restart_container", each.id, container.id)
    way = way_of_unit(roster, line[-1])
    return way if way.refusal != NO_SUPERVISOR else Way(refusal=refusal)


def supervises_without_a_handler(roster: Roster, worker: Member, process: Process) -> bool:
    """A signal that it passes on would kill such a program. Under a launcher, the program would go on working."""
    tree = roster.tree
    programs = [] if tree.program(process).shell else may_forward(roster, worker, process)
    while programs:
        each = programs.pop()
        if tree.program(each).role is Role.LAUNCHER:
            programs += programs_of(tree, each)
        elif started_together(process, each) and not tree.handles(each, worker.signal):
            return True
    return False


def starts_work_again(roster: Roster, process: Process) -> bool:
    member, tree = roster.members.get(process.id), roster.tree
    if not member or member.part is not Part.LAUNCHER or has_had_a_stop_signal(roster, process.id):
        return False
    return tree.program(process).role is Role.RUNNER or tree.script(process).restarts_all


def way_of_unit(roster: Roster, top: Process) -> Way:
    """A program that was left behind in a unit, as by cron or cloud-init, does not come back with that unit."""
    tree = roster.tree
    name = tree.unit_of(top)
    if not name:
        return Way(refusal=NO_SUPERVISOR)
    unit = tree.unit(name)
    is_its_own = unit.main_pid == top.pid or unit.type == "forking" or (unit.type == "oneshot" and name in roster.units)
    is_platforms = matches(tree.settings.catalog.named("starter-unit").command, name)
    has_other_main = unit.main_pid in tree.by_pid and tree.by_pid[unit.main_pid].id not in roster.members
    if unit.is_transient or not is_its_own or is_platforms or has_other_main:
        return Way(refusal=NO_SUPERVISOR)
    return alone(roster, tree.tops_of(name), name, "restart_unit", top.id, name, unit.start_times)


def alone(roster: Roster, tops: list[Process], place: str, *entry: str) -> Way:
    """A restart must end nothing but the quieted work, and helpers that serve nobody else."""
    for each in strangers(roster, tops):
        return Way(refusal=f"it shares {place} with pid {each.pid} ({each.name}), which a restart would end")
    return Way(entry)


def strangers(roster: Roster, processes: list[Process]) -> Iterator[Process]:
    tree = roster.tree
    for each in processes:
        member, role = roster.members.get(each.id), tree.program(each).role
        is_expendable = role in (Role.PAUSE, Role.LAUNCHER) or (role is Role.HELPER and not tree.listeners(each))
        if not member and not is_expendable and not roster.is_piped_to(each):
            yield each
        if not member or member.part is Part.LAUNCHER:
            yield from strangers(roster, tree.children(each))


def units_of_workers(roster: Roster) -> set[str]:
    """Returns the units that run nothing but the quieted work, and that a restart would put to work again."""
    tree, units = roster.tree, set()
    for member, process in roster.live():
        if member.part is Part.WORKER and member.unit and way_of_unit(roster, tree.lineage(process)[-1]).entry:
            is_supervised = any(tree.program(each).role is Role.SUPERVISOR for each in tree.lineage(process))
            if tree.unit(member.unit).type != "oneshot" and not is_supervised:
                units.add(member.unit)
    return units


def find_refusals(roster: Roster, ways: dict[str, Way], must_stay_quiet: bool) -> Iterator[tuple[str, str]]:
    """Yields what could not be brought back: the id of a process to leave out, if there is one, and the reason."""
    for member, _ in roster.live():
        is_worker = member.part is Part.WORKER
        if is_worker and member.signal == NO_SIGNAL:
            if must_stay_quiet:
                yield member.id, f"{member.name}: it has no signal that stops it from taking work"
        elif must_stay_quiet and is_worker and member.handler is Handler.LIKELY and roster.step(member).guesses:
            cure = "name it in a step if it has one"
            yield member.id, f"{member.name}: nothing shows that it has a handler for {member.signal}; {cure}"
        elif is_worker or (member.program == "pm2" and not roster.step(member).only_waits):
            refusal = (ways.get(member.id) or way_back(roster, member)).refusal
            if refusal:
                yield member.id, f"{member.name}: {refusal}"
    for name, claim in roster.units.items():
        if claim.stops_itself and not claim.main:
            yield "", f"{name}: its work runs outside it, and may be a server"
    for step in roster.tree.settings.steps:
        if step.option("quiet") and not step.option("resume"):
            yield "", f"step {step.number} (command): it has a quiet line and no resume line"
    if roster.sqsd:
        yield "", "sqsd: while it is paused it deletes no messages, so finished jobs would run again"
