"""Each process belongs to one service: a unit, a container, a supervisor's program, a job, or a lone daemon."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from drain.model.catalog import Role
from drain.model.regex import matches
from drain.model.snapshot import Process, Topic
from drain.plan.roster import Roster
from drain.plan.shell import Loop
from drain.plan.steps import PROCFILE_TARGET
from drain.plan.values import Handler

# A job that has run for this long is a daemon. One with a handler of its own is taken for that sooner.
DAEMON_SECONDS = 86400
DAEMON_WITH_HANDLER_SECONDS = 3600


class Kind(Enum):
    WORK = "work"
    SCHEDULER = "scheduler"
    JOB = "job"
    UNKNOWN = "unknown"
    HELPER = "helper"
    SYSTEM = "system"
    IGNORED = "ignored"
    UNPLACED = "unplaced"


class Service(NamedTuple):
    name: str
    kind: Kind
    reason: str
    # The topmost comes first.
    processes: list[Process]
    # It is the application's, so `auto` drains whatever runs in it.
    is_drained: bool = False

    @property
    def tops(self) -> list[Process]:
        pids = {each.pid for each in self.processes}
        return [each for each in self.processes if each.parent not in pids]


class Census:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._tree = roster.tree
        self._services: dict[str, Service] = {}
        for each in self._tree.processes:
            if not self._tree.parent(each):
                self._visit(each, None)
        self.services = [self._refine(each) for each in self._services.values()]

    def _visit(self, process: Process, above: Service | None) -> None:
        found = self._begins(process, above)
        if found:
            name, kind, reason = found
            key = name if name.endswith(".service") else process.id
            above = self._services.setdefault(key, Service(name or process.name, kind, reason, []))
        if above:
            above.processes.append(process)
        for child in self._tree.children(process):
            if self._tree.parent(child):
                self._visit(child, above)

    def _begins(self, process: Process, above: Service | None) -> tuple[str, Kind, str] | None:
        """Returns nothing for a process that belongs to its parent's service."""
        tree = self._tree
        parent, container = tree.parent(process), tree.first_in_container.get(process.pid)
        if tree.is_off_limits(process) or tree.is_orchestrated(process):
            return None if above and above.kind is Kind.SYSTEM else ("", Kind.SYSTEM, "it runs this or another drain")
        if tree.program(process).role is Role.SCHEDULER:
            return None if above and above.kind is Kind.SCHEDULER else ("", Kind.SCHEDULER, "it starts jobs")
        if container:
            return container.name, Kind.UNKNOWN, "it is a container"
        if not parent:
            return self._begins_alone(process)
        if tree.program(parent).role is Role.SUPERVISOR:
            named = tree.snapshot.supervised.get(process.id)
            return named.name if named else "", Kind.UNKNOWN, f"it is a program of {tree.program(parent).name}"
        if tree.program(parent).role is Role.SCHEDULER:
            return "", Kind.JOB, f"{parent.name} started it"
        if self._is_login(process) != self._is_login(parent):
            return "", Kind.SYSTEM if self._is_login(process) else Kind.JOB, "it is in a login session"
        return None

    def _is_login(self, process: Process) -> bool:
        program = self._tree.program(process)
        return program.name == "host" or (program.shell and process.has_terminal and not process.script)

    def _begins_alone(self, process: Process) -> tuple[str, Kind, str]:
        tree = self._tree
        name, is_session = tree.unit_of(process), "/session-" in process.control_group
        if self._is_login(process):
            return "", Kind.SYSTEM, "it holds login sessions"
        if is_session or (self._is_one_of("starter-unit", name) and tree.unit(name).main_pid != process.pid):
            is_scheduled = any(each.unit == name for each in tree.running("scheduler") if name)
            return "", Kind.JOB if is_scheduled else Kind.UNKNOWN, f"{name or 'a login'} left it behind"
        if not name:
            return "", Kind.UNPLACED, "it runs in no unit"
        if self._is_systems(name):
            return name, Kind.SYSTEM, "it is the platform's, or a package installed it"
        unit = tree.unit(name)
        if (unit.state == "activating" and unit.type == "oneshot") or any(
            each.endswith(".timer") for each in unit.triggers
        ):
            return name, Kind.JOB, "its unit runs one job"
        return name, Kind.UNKNOWN, "no package installed its unit"

    def _is_one_of(self, entry: str, unit: str) -> bool:
        return matches(self._tree.settings.catalog.named(entry).command, unit)

    def _is_systems(self, unit: str) -> bool:
        """Until the packages have been read, every unit is taken for the system's."""
        if self._is_one_of("system-unit", unit) or self._is_one_of("starter-unit", unit):
            return True
        self._tree.ask(Topic.PACKAGES)
        packaged = self._tree.snapshot.packaged_units
        return packaged is None or re.sub(r"@.*\.", "@.", unit) in packaged

    def timers(self) -> list[str]:
        """Returns the application's timers."""
        running = (each.name for each in self._tree.units("*.timer") if each.is_running)
        return [each for each in running if not self._is_systems(each) and not self._tree.ignores(each[:-6])]

    def _refine(self, service: Service) -> Service:
        """Where it runs gave the service its kind. What runs in it may give it another."""
        tree, top = self._tree, service.processes[0]
        programs = [tree.program(each) for each in service.processes]
        roles = {each.role for each in programs}

        def being(kind: Kind, reason: str, is_drained: bool = False) -> Service:
            return service._replace(kind=kind, reason=reason, is_drained=is_drained)

        if tree.ignores(service.name) or tree.is_ignored(top):
            return being(Kind.IGNORED, "an ignore line matches it")
        if any(each.is_work for each in programs):
            return being(Kind.WORK, "the catalog knows it", service.kind is Kind.UNKNOWN)
        if service.kind in (Kind.SYSTEM, Kind.SCHEDULER):
            if programs[0].role is Role.HELPER and top.unit and not self._is_one_of("system-unit", top.unit):
                return being(Kind.HELPER, "it serves the work")
            return service
        is_container_job = service.kind is Kind.JOB and any(
            re.search("docker.* (run|exec) ", each.command) for each in service.processes
        )
        only_serves = (Role.SUPERVISOR in roles and Role.RUNTIME not in roles) or not any(
            map(tree.leads_to_work, service.tops)
        )
        if (only_serves and not is_container_job) or re.fullmatch("pm2-.*", service.name):
            return being(Kind.HELPER, "it serves the work")
        if service.kind is Kind.JOB:
            if any(each.name == "housekeeping" for each in programs):
                return being(Kind.SYSTEM, "it is the system's housekeeping")
            if any(each.is_interactive or each.is_suspended for each in service.processes):
                return being(Kind.SYSTEM, "it waits for its user")
            if not any(map(self._is_daemon, service.processes)):
                return service._replace(is_drained=True)
            service = being(Kind.UNKNOWN, "it does not end by itself")
        if service.kind is Kind.UNPLACED:
            return service
        if top.unit in tree.unit(PROCFILE_TARGET).parts or service.reason.endswith(" of pm2"):
            return being(Kind.WORK, "the Procfile or pm2 runs it", is_drained=True)
        if self._keeps_us_reachable(service):
            return being(Kind.SYSTEM, "the SSM agent or name resolution needs it")
        return service._replace(is_drained=True)

    def _is_daemon(self, process: Process) -> bool:
        tree = self._tree
        has_handler = tree.handler(process, "TERM") is Handler.SURE and not tree.program(process).shell
        longest = DAEMON_WITH_HANDLER_SECONDS if has_handler else DAEMON_SECONDS
        return tree.age(process) >= longest or tree.script(process).loop is Loop.ENDLESS

    def _keeps_us_reachable(self, service: Service) -> bool:
        tree, top = self._tree, service.processes[0]
        if tree.own_unit and service.name in tree.unit(tree.own_unit).needs:
            return True
        listeners = tree.listeners(top)
        callers = {each.peer for each in tree.connections(top, listeners)}
        return "53" in listeners or any(callers.intersection(each.files.sockets) for each in tree.own_line)
