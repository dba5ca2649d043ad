"""A drain is the shutdown that is coming anyway, done early and with patience.

So on an instance that is leaving, `auto` drains every service of the application's, in an order that follows need.
"""

from __future__ import annotations

import re
from typing import Iterator

from drain.model.catalog import Role
from drain.model.settings import Step
from drain.model.snapshot import Process
from drain.plan.census import Census, Kind, Service
from drain.plan.roster import Rules
from drain.plan.units import claim_unit
from drain.plan.values import HALF_WAY, Action, Member, Part, Reach, Verb

KNOWN_WORK, JOBS, UNKNOWN_WORK, KNOWN_LISTENERS, FRONT_ENDS, SERVERS, UNKNOWN_LISTENERS, LOCAL_LISTENERS = range(8)
# An idle server stops in a moment, so it can wait for this share of the time. A job may be waiting for it to exit.
NEAR_THE_END = 0.9


class Leaving(Rules):
    services: list[Service]

    def claim_the_rest(self) -> Iterator[Action]:
        roster, tree, census = self.roster, self.roster.tree, Census(self.roster.tree)
        self.services = census.services
        step = next((each for each in tree.settings.steps if each.type == "auto"), None)
        if not step:
            return
        containers = [
            each.name
            for each in tree.snapshot.restarting
            if not (each.orchestrator or tree.ignores(each.name, each.service))
        ]
        for verb, names in (Verb.STOP_UNIT, census.pending_units()), (Verb.STOP_CONTAINER, containers):
            for name in names:
                roster.found.setdefault(step.number, name)
                yield Action(verb, step.number, name)
        # The jobs come first, so that no unit takes one for its own.
        for service in sorted(self.services, key=lambda each: each.kind is not Kind.JOB):
            name, kind, _, (top, *_), is_drained = service
            if kind is Kind.SCHEDULER:
                roster.found.setdefault(step.number, name)
                if not top.is_suspended:
                    yield Action(
                        Verb.SUSPEND, step.number, top.id, note=f"Suspended {name}, which would start more work"
                    )
            elif not is_drained or roster.is_marked(top.id, "fork"):
                continue
            elif kind is Kind.JOB:
                roster.found.setdefault(step.number, name)
                self._follow_job(step, service)
            elif service.is_unit:
                claim_unit(roster, step, tree.unit(name), Reach.SUPERVISED, runs_its_stop=kind is Kind.UNKNOWN)
            elif not tree.container(top):
                roster.claim(step, top, Reach.SUPERVISED)
        # A supervisor may be between two starts of a program.
        for each in tree.processes:
            is_supervisor = tree.program(each).role is Role.SUPERVISOR
            if is_supervisor and not (tree.is_managed(each) or tree.is_ignored(each)) and roster.add_parent(step, each):
                roster.mark(each.id, "restarter")
        self._keep_containers_as_jobs()

    def _follow_job(self, step: Step, service: Service) -> None:
        roster, tree = self.roster, self.roster.tree
        for each in service.tops:
            parent = None if tree.supervised(each).is_job else tree.parent(each)
            roster.follow_job(step, each, parent.id if parent and parent.id in roster.members else "")
        # Above a known worker, the job's shell is a launcher, which follows none of its other programs.
        for each in service.processes:
            if each.id in roster.members:
                roster.add_forks(roster.members[each.id], each)

    def _keep_containers_as_jobs(self) -> None:
        """A container that a job or a worker runs is a part of that work, unless a step or the catalog knows better."""
        roster, tree = self.roster, self.roster.tree
        for client in tree.running("docker-client"):
            if roster.is_run_by_work(client):
                for each in (each for first in tree.containers_run_by(client) for each in tree.family(first)):
                    member = roster.members.get(each.id)
                    if member and roster.step(member).guesses and not tree.program(each).is_workload:
                        roster.keep_as_job(member)

    def lets_run(self, launcher: Process) -> bool:
        """A user's systemd may have another command to run for a timer's job."""
        return any(self.roster.tree.supervised(each).is_job for each in self.roster.tree.children(launcher))

    def held_back(self, busy: list[Member]) -> set[str]:
        """What may be needed goes late, but in good time, unless something is known to need it."""
        roster, tree = self.roster, self.roster.tree
        parents = {each.parent for each in busy if each.part is Part.WORKER}
        # The far end of a worker's pipeline would never end while that worker waited for it.
        piped = [each for each in busy if each.parent in parents and roster.is_piped_to(tree.by_id[each.id])]
        work = [each for each in busy if each.part is Part.WORKER or (each.part is Part.JOB and each not in piped)]
        known = {each.id for service in self.services if service.kind is Kind.WORK for each in service.processes}
        ranks = {each.id: self._rank(each, each.id in known) for each in work}
        untold = [each for each in work if each.part is Part.WORKER and roster.told_at(each) is None]
        untold = [each for each in untold if roster.step(each).finds_work_itself and ranks[each.id] > KNOWN_WORK]
        needed = {each.id for each in untold if any(self._needs(other, each) for other in work if other is not each)}
        if len(needed) == len(work):
            # They need each other, so the usual order decides.
            needed = set()
        first = min((rank for member_id, rank in ranks.items() if member_id not in needed), default=0)
        servers = (each for each in work if ranks[each.id] == SERVERS)
        asked = [
            address
            for each in servers
            for address in each.addresses
            if tree.requests_to(tree.by_id[each.id], [address])
        ]
        # The requests may count on an unknown program, or on another server. That one may itself keep a Unix socket
        # open, which passes for a request.
        called = [UNKNOWN_WORK, KNOWN_LISTENERS] if asked else []
        called += [SERVERS] if any(map(str.isdigit, asked)) else []
        for each in untold:
            rank = ranks[each.id]
            latest = NEAR_THE_END if rank in (FRONT_ENDS, SERVERS) else HALF_WAY
            if (rank > first or rank in called) and roster.situation.time_used < latest:
                needed.add(each.id)
        return needed

    def _rank(self, member: Member, is_known: bool) -> int:
        program = self.roster.program(member)
        if member.part is Part.JOB:
            # The worker that runs a container for each job must not wait for those to end.
            return UNKNOWN_WORK if self.roster.step(member).type == "docker" else JOBS
        if program.role is Role.FRONT_END:
            return FRONT_ENDS
        if member.is_web:
            return SERVERS
        # A port may be a worker's, for its metrics, and more so in the Procfile. A Unix socket is for other programs.
        if any(map(str.isdigit, member.addresses)):
            return KNOWN_LISTENERS if is_known else UNKNOWN_LISTENERS
        if member.is_server:
            return LOCAL_LISTENERS
        return KNOWN_WORK if is_known or program.takes_jobs else UNKNOWN_WORK

    def _needs(self, user: Member, used: Member) -> bool:
        """An open connection, a unit's After= or Requires=, supervisord's priority or Compose's depends_on says so."""
        tree = self.roster.tree
        one, other = tree.by_id[user.id], tree.by_id[used.id]
        callers = {each.peer for each in tree.connections(other, used.addresses)}
        if callers and any(callers.intersection(each.files.sockets) for each in tree.family(one)):
            return True
        if one.parent == other.parent and tree.supervised(other).priority < tree.supervised(one).priority:
            return True
        caller, called = tree.container(one), tree.container(other)
        wanted = caller.labels.get("com.docker.compose.depends_on", "") if caller else ""
        if called and called.service in re.findall(r"(?:^|,)([^,:]+)", wanted):
            return True
        return bool(user.unit) and used.unit in tree.unit(user.unit).needs
