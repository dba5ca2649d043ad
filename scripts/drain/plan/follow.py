"""Brings the members that were known before up to date with a new snapshot."""

from __future__ import annotations

from drain.model.snapshot import Exit, Process, Topic, pid_of
from drain.plan.roster import Roster, key_of
from drain.plan.values import Member, Part, Reach


def note_exits(roster: Roster) -> list[Member]:
    """Returns the members that have ended since the last plan."""
    forget_ended_jobs(roster)
    for member, process in roster.live():
        # One of our own commands can be seen in the moment before it has marked itself.
        if process.belongs_to_a_drain and member.id in roster.members:
            for each in roster.family(member):
                roster.remove(each)
    gone = [each for each in roster.members.values() if not each.has_ended and each.id not in roster.tree.by_id]
    for member in gone:
        if not member.since:
            # If it is a zombie, its launcher is still suspended, and has yet to go on.
            zombie = roster.tree.snapshot.exits.get(member.id, Exit())
            parent = roster.tree.by_pid.get(zombie.parent)
            member = member._replace(parent=roster.add_parent(roster.step(member), parent), since=roster.tree.now)
        roster.put(member._replace(has_ended=True, exit=find_exit(roster, member)))
    return [roster.members[each.id] for each in gone]


def forget_ended_jobs(roster: Roster) -> None:
    """A long drain sees thousands of jobs. One of each program is enough to know that a launcher repeats it."""
    seen = set()
    for member in list(roster.members.values()):
        if member.has_ended and member.part is not Part.WORKER and not roster.children(member.id):
            parent = roster.members.get(member.parent)
            if not parent or parent.part is not Part.LAUNCHER or parent.has_ended or (parent.id, member.key) in seen:
                roster.remove(member)
            seen.add((member.parent, member.key))


def find_exit(roster: Roster, member: Member) -> Exit | None:
    """The status is kept by a zombie, Docker, pm2 or systemd, or by nobody."""
    tree = roster.tree
    keeper = roster.marks.get(member.id + ".keeper")
    if keeper and member.id not in tree.snapshot.exits:
        tree.ask(Topic.EXIT, f"{member.id} {keeper}")
    status = tree.snapshot.exits.get(member.id)
    # A unit may allow the code of systemd's own zombie.
    if member.part is not Part.WORKER or (status and (status.parent != 1 or not status.code)):
        return status
    # An earlier command did not record its workers' units, but has marked each unit that it protected.
    marked = [name.rpartition(".")[0] for name in roster.marks if name.endswith(".service.signal")]
    units = [tree.unit(name) for name in ([member.unit] if member.unit else marked)]
    return next((each.last_exit for each in units if each.last_pid == pid_of(member.id) and each.last_exit), status)


def adopt_recorded(roster: Roster) -> None:
    """Takes in the members that an earlier command recorded. A worker keeps its signal, and a launcher its part."""
    for member, process in roster.live():
        if not roster.members[member.id].since:
            roster.add(roster.step(member), process, member.part, member.reach)
            if member.part is Part.WORKER and member.signal:
                roster.put(roster.members[member.id]._replace(signal=member.signal))


def follow_workers(roster: Roster) -> None:
    """This comes before the steps, so that no pattern takes a fork for a worker."""
    tree = roster.tree
    for member, process in roster.live():
        if member.part is Part.WORKER or roster.is_marked(member.id, "fork"):
            roster.add_forks(member, process)
    # A fork whose worker exited before the next snapshot has only its process group to show where it came from.
    groups = {each.group: each for each in roster.members.values() if each.part is Part.WORKER}
    for process in tree.processes:
        worker, parent = groups.get(process.group), tree.parent(process)
        is_orphan = process.group != process.pid and not (parent and parent.group == process.group)
        if worker and is_orphan and process.started >= worker.since and process.id not in roster.members:
            roster.add_fork(worker, process)


def follow_others(roster: Roster) -> None:
    for process in roster.tree.processes:
        member = roster.members.get(process.id)
        if member and member.part is not Part.WORKER and not roster.is_marked(member.id, "fork"):
            follow(roster, member, process)
    for member, process in roster.live():
        container = roster.tree.first_in_container.get(process.pid)
        keeper = "container " + container.id if container else roster.tree.supervised(process).keeper
        if member.part is Part.WORKER and keeper:
            roster.mark(member.id, "keeper", keeper)
        if not roster.is_marked(member.id, "fork"):
            roster.tree.ask(Topic.PROCESS, member.id)
        if roster.situation.last_call and is_untold_orphan(roster, member, process):
            roster.add(roster.step(member), process, Part.WORKER, Reach.UNDER)


def follow(roster: Roster, member: Member, process: Process) -> None:
    if member.reach is not Reach.INCIDENTAL:
        # A job that a step has found becomes a worker if it gains a handler.
        roster.place(roster.step(member), process, member.reach)
    program = roster.tree.program(process)
    member = roster.members[member.id]
    if member.part is Part.LAUNCHER:
        roster.add_children(member, process)
    elif member.part is Part.JOB:
        roster.put(member._replace(program=program.name, key=key_of(program, process.command)))
        roster.add_forks(member, process)


def is_untold_orphan(roster: Roster, member: Member, process: Process) -> bool:
    """At the deadline, what a worker has left behind gets the signal that it has been waited for in vain to get."""
    parent = roster.members.get(member.parent)
    if member.part is not Part.JOB or not parent or not parent.has_ended or parent.part is not Part.WORKER:
        return False
    return roster.told_at(parent) is not None and roster.tree.handles(process, parent.signal)
