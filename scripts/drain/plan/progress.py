"""Which members still hold the instance."""

from __future__ import annotations

from drain.model.catalog import Role
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process
from drain.plan.launchers import Launcher, may_forward
from drain.plan.roster import Roster
from drain.plan.tree import STARTING_SECONDS
from drain.plan.values import HANDLING_SECONDS, Member, Part, Reach

MOST_NAMES = 5


class Progress:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        # These hold the instance themselves. A busy worker stands for its forks.
        self.busy: list[Member] = []
        # These are busy, or have something busy under them.
        self.active: set[str] = set()
        self.idle: list[Member] = []
        # Something may change soon with no sign of it.
        self.is_unsettled = False
        self.launchers = {
            member.id: Launcher(roster, member, process)
            for member, process in roster.live()
            if member.part is Part.LAUNCHER
        }
        for launcher in self.launchers.values():
            launcher.hold_if_it_restarts()
        for member in sorted(roster.children(""), key=Member.order):
            self._visit(member, is_listed=True)

    def has_busy_child(self, member: Member) -> bool:
        return any(each.id in self.active for each in self.roster.children(member.id))

    @property
    def holds_a_restarter(self) -> bool:
        return any(each.is_held for each in self.launchers.values())

    def _visit(self, member: Member, is_listed: bool) -> None:
        roster = self.roster
        process = roster.tree.by_id.get(member.id)
        for child in sorted(roster.children(member.id), key=Member.order):
            is_own_business = process is not None and member.part is not Part.LAUNCHER and child.part is Part.JOB
            self._visit(child, (is_listed and not is_own_business) or child.part is Part.WORKER)
        is_busy = process is not None and self._is_busy(member, process)
        if is_busy and is_listed:
            self.busy.append(member)
        if member.part is Part.WORKER and process and not is_busy:
            self.idle.append(member)
        elif is_busy or self.has_busy_child(member):
            self.active.add(member.id)

    def _is_busy(self, member: Member, process: Process) -> bool:
        roster, tree = self.roster, self.roster.tree
        if member.part is Part.WORKER:
            self.is_unsettled |= tree.is_booting(process)
            told = roster.told_at(member)
            if told is None:
                return True
            self.is_unsettled |= tree.now < told + HANDLING_SECONDS and bool(may_forward(roster, member, process))
            if not roster.stays_up(member):
                return not self._only_lingers(member, process)
            if member.signal != NO_SIGNAL:
                return not tree.shows_idle(process)
            return roster.program(member).role is Role.WORKER and self.has_busy_child(member)
        if member.part is Part.JOB:
            return self._job_is_busy(member, process)
        if self.has_busy_child(member):
            roster.times.pop((member.id, "idle"), None)
            return False
        is_busy, is_unsettled = self.launchers[member.id].watch(roster.seconds_since(member.id, "idle"))
        self.is_unsettled |= is_unsettled
        return is_busy

    def _only_lingers(self, worker: Member, process: Process) -> bool:
        """Whether a server that has been told has nothing left to answer, and will not exit all the same."""
        tree = self.roster.tree
        if self.roster.program(worker).role is Role.FRONT_END:
            # HAProxy keeps the connections that an idle worker has to its database.
            connections = tree.connections(process, worker.addresses)
            return bool(connections) and all(each.peer and not each.may_be_request for each in connections)
        # As a container's first process, Node gives its signal back to the kernel, which ignores it.
        is_deaf = process.pid in tree.first_in_container and not tree.handles(process, worker.signal)
        return worker.is_web and is_deaf and not tree.requests_to(process, worker.addresses)

    def _job_is_busy(self, member: Member, process: Process) -> bool:
        tree = self.roster.tree
        parent = self.launchers.get(member.parent)
        # A job may end by becoming a shell, and one that has called a drain's command waits for this drain.
        if tree.is_login_shell(process) or any(each.belongs_to_a_drain for each in tree.family(process)):
            return False
        # A program that logs a worker's output, or its launcher's, ends only after that one, which may stay up.
        if parent and parent.had_worker and process.waits_on_a_pipe and not tree.children(process):
            return not process.files.input.startswith("pipe:") or process.files.input == parent.process.files.input
        # A sleep matters only for what its shell does next.
        is_left = member.parent not in tree.by_id and bool(member.parent or not tree.parent(process))
        if tree.program(process).role is Role.PAUSE and (is_left or (parent and parent.is_held)):
            return False
        # A program that has just started may yet turn out to be a worker, or a launcher's next round.
        may_change = member.reach is not Reach.INCIDENTAL or (parent is not None and parent.may_repeat)
        self.is_unsettled |= may_change and tree.age(process) < STARTING_SECONDS + 1
        return True

    def requests(self, member: Member) -> int:
        """A front end is told whether or not it has requests, so its signal does not wait for them to be counted."""
        tree, is_due = self.roster.tree, member.is_server or self.roster.told_at(member) is not None
        return tree.requests_to(tree.by_id[member.id], member.addresses) if is_due else 0

    def describe(self, step: int) -> str:
        names = [self._describe(each) for each in self.busy if each.step == step]
        more = f" and {len(names) - MOST_NAMES} more" if names[MOST_NAMES:] else ""
        return ", ".join(names[:MOST_NAMES]) + more

    def _describe(self, member: Member) -> str:
        roster, process = self.roster, self.roster.tree.by_id[member.id]
        text = f"{member.unit}'s {member.name}" if member.unit in roster.units else member.name
        requests = self.requests(member)
        if member.part is Part.WORKER and roster.tree.is_booting(process):
            return text + " to finish starting"
        if roster.program(member).idle_title:
            return f"pid {process.pid} ({process.command.strip()})"
        if requests:
            return f"{requests} request{'s' * (requests > 1)} to {text}"
        return "the turn of " * (member.part is Part.WORKER and roster.told_at(member) is None) + text
