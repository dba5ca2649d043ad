"""Each process belongs to one service: a unit, a container, a supervisor's program, a job, or a lone daemon."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

from drain.model.catalog import Role
from drain.model.regex import matches
from drain.model.snapshot import PENDING_UNITS, Process, Topic
from drain.plan.tree import Tree
from drain.plan.values import PROCFILE_TARGET, Handler

# A job that has run for this long is a daemon. One with a handler of its own is taken for that sooner.
DAEMON_SECONDS = 86400
DAEMON_WITH_HANDLER_SECONDS = 3600
# So is one that was started as the instance booted, which is how cron and a login keep a daemon.
DAEMON_SINCE_BOOT_SECONDS = 900
BOOT_SECONDS = 300
# With one of these words, a command such as docker or pm2 runs until someone ends it.
FOLLOWING = r"^(?!.* (run|exec) ).* (logs|tail|stats|events|up(?!.* -+(d|exit)))\b"


class Kind(Enum):
    WORK = auto()
    SCHEDULER = auto()
    JOB = auto()
    UNKNOWN = auto()
    HELPER = auto()
    SYSTEM = auto()
    IGNORED = auto()
    UNPLACED = auto()


class Service(NamedTuple):
    name: str
    kind: Kind
    reason: str
    # The topmost comes first.
    processes: list[Process]
    # It is the application's, so `auto` drains whatever runs in it.
    is_drained: bool = False

    @property
    def is_unit(self) -> bool:
        return self.name.endswith(".service")

    @property
    def tops(self) -> list[Process]:
        pids = {each.pid for each in self.processes}
        return [each for each in self.processes if each.parent not in pids]


class Census:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._services: dict[str, Service] = {}
        for each in self.tree.processes:
            if not self.tree.parent(each):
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
        for child in self.tree.children(process):
            if self.tree.parent(child):
                self._visit(child, above)

    def _begins(self, process: Process, above: Service | None) -> tuple[str, Kind, str] | None:
        """Returns nothing for a process that belongs to its parent's service."""
        tree = self.tree
        program, parent = tree.program(process), tree.parent(process)
        container = tree.first_in_container.get(process.pid)
        if tree.is_off_limits(process) or tree.is_orchestrated(process):
            return None if above and above.kind is Kind.SYSTEM else ("", Kind.SYSTEM, "it runs this or another drain")
        if program.role is Role.SCHEDULER:
            return None if above and above.kind is Kind.SCHEDULER else ("", Kind.SCHEDULER, "it starts jobs")
        if container:
            return container.name, Kind.UNKNOWN, "it is a container"
        if not parent:
            return self._begins_alone(process)
        if tree.program(parent).role is Role.SUPERVISOR:
            kind = Kind.JOB if tree.supervised(process).is_job else Kind.UNKNOWN
            return tree.supervised(process).name, kind, f"it is a program of {tree.program(parent).name}"
        if tree.program(parent).role is Role.SCHEDULER:
            return "", Kind.JOB, f"{parent.name} started it"
        if self._is_login(process) != self._is_login(parent):
            return "", Kind.SYSTEM if self._is_login(process) else Kind.JOB, "it is in a login session"
        # A job may run a known worker beside its other programs, which must still be waited for.
        if above and above.kind is Kind.JOB and program.is_work and tree.is_main(process):
            return "", Kind.WORK, "the catalog knows it"
        # These are a task from `docker exec`, and a script of SSM's, CodeDeploy's, cloud-init's or a deploy's.
        is_script = (process.script or program.role is Role.JOB) and self._is_one_of("starter-unit", process.unit)
        if (
            above
            and above.kind is Kind.SYSTEM
            and (is_script or tree.container(process))
            and not self._is_login(process)
        ):
            return "", Kind.JOB, f"{parent.name} started it"
        return None

    def _is_login(self, process: Process) -> bool:
        """sudo and su are a part of the login that they lead to."""
        tree, program = self.tree, self.tree.program(process)
        if program.role is Role.LAUNCHER and not program.shell:
            return any(map(self._is_login, tree.children(process)))
        return program.name == "host" or tree.is_login_shell(process)

    def _begins_alone(self, process: Process) -> tuple[str, Kind, str]:
        tree = self.tree
        name, is_session = tree.unit_of(process), "/session-" in process.control_group
        if self._is_login(process):
            return "", Kind.SYSTEM, "it holds login sessions"
        is_starter = self._is_one_of("starter-unit", name)
        # systemd may take the daemon that rc.local has left for the main process.
        if is_session or (is_starter and (name == "rc-local.service" or tree.unit(name).main_pid != process.pid)):
            is_job = any(each.unit == name for each in tree.running("scheduler")) if name else self._is_task(process)
            return "", Kind.JOB if is_job else Kind.UNKNOWN, f"{name or 'a login'} left it behind"
        if not name:
            return "", Kind.UNPLACED, "it runs in no unit"
        if name in self._services and self._is_left_by(self._services[name], process):
            return "", Kind.JOB, f"{name} left it behind"
        # A oneshot starter is still running the user data.
        if self._is_systems(name) and not (is_starter and tree.unit(name).type == "oneshot"):
            return name, Kind.SYSTEM, "it is the platform's, or a package installed it"
        unit = tree.unit(name)
        # A socket starts an instance of a template for each connection.
        is_triggered = any(each.endswith(".timer") or re.search(r"@\d+-", name) for each in unit.triggers)
        is_oneshot = unit.sub_state == "start-pre" or (unit.state == "activating" and unit.type == "oneshot")
        if is_triggered or is_oneshot or (unit.is_transient and self._is_task(process)):
            return name, Kind.JOB, "its unit runs one job"
        return name, Kind.UNKNOWN, "no package installed its unit"

    def _is_left_by(self, service: Service, process: Process) -> bool:
        """A request may leave a task behind, and PHP's has its server's listening socket.

        In a unit of the team's, a program without that may be a daemon from the start script.
        """
        tree, server = self.tree, service.processes[0]
        if not tree.program(server).answers_requests:
            return False
        addresses = set(tree.listeners(process))
        return addresses.issubset(tree.listeners(server)) if addresses else service.kind is Kind.SYSTEM

    def _is_task(self, process: Process) -> bool:
        """What someone has started by hand is taken to end by itself, unless it listens or has a handler."""
        tree = self.tree
        return not tree.listeners(process) and not any(tree.handles(each, "TERM") for each in tree.family(process))

    def _is_one_of(self, entry: str, unit: str) -> bool:
        return matches(self.tree.settings.catalog.named(entry).command, unit)

    def _is_systems(self, unit: str) -> bool:
        """Until the packages have been read, every unit is taken for the system's."""
        if self._is_one_of("system-unit", unit) or self._is_one_of("starter-unit", unit):
            return True
        self.tree.ask(Topic.PACKAGES)
        packaged = self.tree.snapshot.packaged_units
        return packaged is None or re.sub(r"@.*\.", "@.", unit) in packaged

    def pending_units(self) -> list[str]:
        """Returns the application's timers and paths, and its units that are about to be restarted."""
        tree = self.tree
        pending = (each.name for each in tree.units(PENDING_UNITS) if each.sub_state in ("waiting", "auto-restart"))
        # An automount waits too, and the work may need it.
        names = [each for each in pending if not each.endswith("mount")]
        names += [
            name
            for each in self.services
            if each.kind is Kind.JOB and each.is_unit
            for name in tree.unit(each.name).triggers
        ]
        return [
            each for each in names if not self._is_systems(each) and not tree.ignores(each, each.rpartition(".")[0])
        ]

    def _refine(self, service: Service) -> Service:
        """Where it runs gave the service its kind. What runs in it may give it another."""
        tree, top = self.tree, service.processes[0]
        programs = [tree.program(each) for each in service.processes]
        roles = [each.role for each in programs]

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
        # A browser that is on top has lost the job that started it.
        runs_a_command = (
            service.kind is Kind.JOB and programs[0].name != "browser" and any(map(self._is_command, service.processes))
        )
        only_serves = (Role.SUPERVISOR in roles and Role.RUNTIME not in roles) or not any(
            map(tree.leads_to_work, service.tops)
        )
        if (only_serves and not runs_a_command) or service.name.startswith("pm2-"):
            return being(Kind.HELPER, "it serves the work")
        if service.kind is Kind.JOB:
            if self._is_housekeeping(service):
                return being(Kind.SYSTEM, "it is the system's housekeeping")
            if any(map(self._waits_for_its_user, service.processes)) or self._is_idle_pipeline(top):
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

    def _is_command(self, process: Process) -> bool:
        return self.tree.program(process).ends_by_itself and not re.search(FOLLOWING, process.command)

    def _is_housekeeping(self, job: Service) -> bool:
        """The first program under cron's shell decides, since a script of the team's may run logrotate too."""
        for each in job.processes:
            if self.tree.program(each).name == "housekeeping":
                return True
            if not re.search(" -c |run-parts", each.command):
                break
        return False

    def _waits_for_its_user(self, process: Process) -> bool:
        """sudo takes every key, whatever it runs, and so do `docker run -it` and ffmpeg."""
        tree = self.tree
        for inside in tree.containers_run_by(process):
            return any(each.is_interactive or tree.is_login_shell(each) for each in tree.family(inside))
        return process.is_suspended or (
            process.is_interactive and tree.program(process).role is not Role.LAUNCHER and process.name != "ffmpeg"
        )

    def _is_idle_pipeline(self, top: Process) -> bool:
        """All of `tail -f log | grep ERROR`, or of `grep ERROR log | less`, waits for the one program that is idle.

        A program that has a child may be waiting for that child's output, and not for the pipeline's.
        """
        tree = self.tree
        pipeline = (each for member in tree.processes if member.group == top.group for each in tree.family(member))
        awake = [
            each
            for each in pipeline
            if (tree.program(each).role is not Role.LAUNCHER if tree.children(each) else not each.waits_on_a_pipe)
        ]
        return bool(awake) and all(self._waits_for_its_user(each) or self._follows_a_log(each) for each in awake)

    def _follows_a_log(self, process: Process) -> bool:
        return self.tree.program(process).role is Role.HELPER and process.has_terminal and not self._is_command(process)

    def _is_daemon(self, process: Process) -> bool:
        tree, process = self.tree, next(iter(self.tree.containers_run_by(process)), process)
        has_handler = tree.handler(process, "TERM") is Handler.SURE and not tree.program(process).shell
        longest = DAEMON_WITH_HANDLER_SECONDS if has_handler else DAEMON_SECONDS
        if process.started < tree.processes[0].started + BOOT_SECONDS:
            longest = DAEMON_SINCE_BOOT_SECONDS
        return tree.age(process) >= longest or tree.script(process).never_ends

    def _keeps_us_reachable(self, service: Service) -> bool:
        tree, top = self.tree, service.processes[0]
        if tree.own_unit and service.name in tree.unit(tree.own_unit).needs:
            return True
        listeners = tree.listeners(top)
        callers = {each.peer for each in tree.connections(top, listeners)}
        return "53" in listeners or any(callers.intersection(each.files.sockets) for each in tree.own_line)
