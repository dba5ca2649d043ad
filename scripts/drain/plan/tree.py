"""A snapshot as a tree of programs. It notes each question that the snapshot had to answer, or could not."""

from __future__ import annotations

import re
from typing import Iterable

from drain.model.catalog import Catalog, Program, Role
from drain.model.regex import matches
from drain.model.settings import Settings
from drain.model.signals import NO_SIGNAL, mask_has
from drain.model.snapshot import Connection, Container, Process, Question, Snapshot, Supervised, Topic, Unit
from drain.plan.shell import Script, read_script
from drain.plan.values import Handler

# pm2 has these for its own clients, and shares neither with its applications.
PM2_SOCKETS = ("/rpc.sock", "/pub.sock")
# A program that is this young may not have set up its handlers yet.
STARTING_SECONDS = 5
# A program that has shown no title this long after it started is only named like a known one.
LONGEST_BOOT_SECONDS = 300


def started_together(earlier: Process, later: Process) -> bool:
    return later.started - earlier.started < STARTING_SECONDS


def recognise(catalog: Catalog, process: Process) -> Program:
    program = catalog.recognise(process.command)
    # A job's fork keeps the title that its worker had, but not the worker's threads.
    return Program("stale-copy", Role.HELPER) if process.threads < program.threads and process.is_fork else program


class Tree:
    def __init__(self, snapshot: Snapshot, settings: Settings) -> None:
        self.snapshot = snapshot
        self.settings = settings
        self.now = snapshot.now
        self.questions: set[Question] = set()
        self.processes = sorted(snapshot.processes, key=lambda each: (each.started, each.pid))
        self.by_id = {each.id: each for each in self.processes}
        self.by_pid = {each.pid: each for each in self.processes}
        self.first_in_container = {each.pid: each for each in snapshot.containers}
        self._by_shim = {self.by_pid[each.pid].parent: each for each in snapshot.containers}
        self._children: dict[int, list[Process]] = {}
        self._programs = {each.pid: recognise(settings.catalog, each) for each in self.processes}
        self._by_program: dict[str, list[Process]] = {}
        self._tops: dict[str, list[Process]] = {}
        for each in self.processes:
            self._children.setdefault(each.parent, []).append(each)
            self._by_program.setdefault(self._programs[each.pid].name, []).append(each)
            if not self.parent(each):
                self._tops.setdefault(each.unit, []).append(each)
        self._runners = [each for each in self.processes if self.program(each).starts_containers]
        own = self.by_pid.get(snapshot.own_pid)
        self.own_unit = own.unit if own else ""
        self.own_line = self.lineage(own) if own else []
        self._own_pids = {1, *(each.pid for each in self.own_line)}

    def ask(self, topic: Topic, subject: str = "") -> None:
        self.questions.add(Question(topic, subject))

    def parent(self, process: Process) -> Process | None:
        """Init does not count, and neither does a stranger that has been given the pid of a parent that has gone."""
        parent = self.by_pid.get(process.parent)
        return parent if parent and parent.pid != 1 and parent.started <= process.started else None

    def lineage(self, process: Process) -> list[Process]:
        """Returns the process, and then its ancestors."""
        parent = self.parent(process)
        return [process, *(self.lineage(parent) if parent else [])]

    def children(self, process: Process) -> list[Process]:
        return self._children.get(process.pid, [])

    def family(self, process: Process) -> list[Process]:
        """Returns the process, and then its descendants."""
        return [process, *(each for child in self.children(process) for each in self.family(child))]

    def age(self, process: Process) -> float:
        return self.now - process.started

    def program(self, process: Process) -> Program:
        return self._programs[process.pid]

    def running(self, name: str) -> list[Process]:
        return self._by_program.get(name, [])

    def is_main(self, process: Process) -> bool:
        """A pool's children often have their parent's command line."""
        is_ready = not self.is_booting(process) or self.age(process) < LONGEST_BOOT_SECONDS
        return is_ready and self._programs.get(process.parent) != self.program(process)

    def is_booting(self, process: Process) -> bool:
        """Some programs set their handlers only once the application has loaded, and show a title just after."""
        return not matches(self.program(process).ready_title, process.command)

    def shows_idle(self, process: Process) -> bool:
        title = self.program(process).idle_title
        return bool(title) and matches(title, process.command)

    def is_off_limits(self, process: Process) -> bool:
        """Init, a drain's own processes, and the SSM agent above this one are never work."""
        return process.belongs_to_a_drain or process.pid in self._own_pids

    def is_login_shell(self, process: Process) -> bool:
        return self.program(process).shell and process.has_terminal and not process.script

    def is_own_fork(self, process: Process) -> bool:
        """A subshell is a fork too, but after its shell's `exec` it no longer runs its parent's program."""
        parent = self.parent(process)
        return process.is_fork and parent is not None and process.files.program in ("", parent.files.program)

    def supervised(self, process: Process) -> Supervised:
        return self.snapshot.supervised.get(process.id, Supervised())

    def container(self, process: Process) -> Container | None:
        """What `docker exec` has started is a sibling of the container's first process."""
        parent = self.parent(process)
        return self._by_shim.get(process.parent) or (self.container(parent) if parent else None)

    def containers_run_by(self, client: Process) -> list[Process]:
        """Nothing ties `docker run` or a batch of Compose to its container.

        It may be any that started later, and most likely the first. One that listens is a server, and no part of a job.
        """
        if not re.search("docker.* (run |--exit-code-from)", client.command):
            return []
        later = (each for each in self.processes if each.started >= client.started)
        return [each for each in later if each.pid in self.first_in_container and not self.listeners(each)]

    def is_orchestrated(self, process: Process) -> bool:
        container, path = self.container(process), process.control_group
        is_in_group = path.startswith("/ecs/") or "/ecstasks" in path or "kubepods" in path
        return is_in_group or bool(container and container.orchestrator)

    def is_in_ci_job(self, process: Process) -> bool:
        """A CI job's containers look like any other, and its runner removes them."""
        container = self.container(process)
        runners = [each for each in self._runners if self.program(each).signal != NO_SIGNAL or self.children(each)]
        return bool(container and runners) and container not in map(self.container, runners)

    def is_managed(self, process: Process) -> bool:
        """An orchestrator or a CI runner decides when it ends."""
        return self.is_orchestrated(process) or self.is_in_ci_job(process)

    def unit_of(self, process: Process) -> str:
        return process.unit if self.snapshot.has_systemd else ""

    def units(self, name: str) -> tuple[Unit, ...]:
        """Returns the units of a name or a pattern, which are none until systemd has answered."""
        self.ask(Topic.UNIT, name)
        return self.snapshot.units.get(name, ())

    def unit(self, name: str) -> Unit:
        return next(iter(self.units(name)), Unit(name))

    def tops_of(self, unit: str) -> list[Process]:
        """Returns the processes that systemd has started in a unit, and the daemons and orphans there."""
        return self._tops.get(unit, [])

    def ignores(self, *texts: str) -> bool:
        return any(matches(pattern, text) for pattern in self.settings.ignore for text in texts if text)

    def is_ignored(self, process: Process) -> bool:
        if not self.settings.ignore:
            return False
        container, program, unit = self.container(process), self.program(process), self.unit_of(process)
        names = (container.name, container.service) if container else (unit, unit[:-8])
        return self.ignores(process.command, program.runs_as and program.name, *names)

    def script(self, shell: Process) -> Script:
        return read_script(
            shell.script, shell.files.input.startswith("/") and not shell.files.input.startswith("/dev/")
        )

    def handles(self, process: Process, signal: str) -> bool:
        """A program that blocks a signal reads it from a descriptor instead."""
        if self.program(process).shell:
            return self._traps(process, signal)
        return mask_has(process.caught | process.blocked, signal)

    def handler(self, process: Process, signal: str) -> Handler:
        program = self.program(process)
        if not self.handles(process, signal):
            return Handler.NONE
        # A title may hide the runtime.
        honest = program.honest_signals or self.settings.catalog.recognise(process.files.program).honest_signals
        return Handler.SURE if program.is_workload or signal in honest.split() else Handler.LIKELY

    def _traps(self, shell: Process, signal: str) -> bool:
        """The mask misleads in two ways.

        With an EXIT trap, or in a `read -t`, bash catches every fatal signal, even ILL. And a shell catches INT while
        it waits for a program.
        """
        if not mask_has(shell.caught, signal):
            return False
        if not mask_has(shell.caught, "ILL") and (signal != "INT" or mask_has(shell.caught, "TERM")):
            return True
        script = self.script(shell)
        # QUIT is caught only by a trap, and a shell with no child launches nothing.
        may_trap = mask_has(shell.caught, "QUIT") or not self.children(shell)
        return bool(script.trapped & {signal, "$"}) or (script.is_partial and may_trap)

    def listeners(self, process: Process) -> list[str]:
        """Returns the ports and paths that a process, or any under it, listens on."""
        holders = [process] if self.program(process).own_listeners else self.family(process)
        sharers = self.lineage(process)[1:2] if self.supervised(process).shares_sockets else []
        inodes = [inode for each in holders + sharers for inode in each.files.sockets]
        known = self.listeners_in(process.files.network) if inodes else {}
        addresses = sorted({known[inode] for inode in inodes if inode in known})
        return [each for each in addresses if not (sharers and each.endswith(PM2_SOCKETS))]

    def listening_on(self, address: str) -> list[Process]:
        inodes = {inode for inode, each in self.listeners_in("").items() if each == address}
        return [each for each in self.processes if inodes.intersection(each.files.sockets)]

    def listeners_in(self, network: str) -> dict[int, str]:
        self.ask(Topic.LISTENERS, network)
        return self.snapshot.listeners.get(network, {})

    def upstreams(self) -> tuple[str, ...]:
        self.ask(Topic.UPSTREAMS)
        return self.snapshot.upstreams

    def is_served(self, address: str) -> bool:
        return bool(self.connections_on(address)) | (address in self.listeners_in("").values())

    def connections_on(self, address: str, network: str = "") -> tuple[Connection, ...]:
        """Until they have been read, there is taken to be one request."""
        self.ask(Topic.CONNECTIONS, f"{network} {address}")
        return self.snapshot.connections.get(f"{network} {address}", (Connection(),))

    def connections(self, process: Process, addresses: Iterable[str]) -> list[Connection]:
        """Returns the connections that other programs have to this one."""
        found = [each for address in addresses for each in self.connections_on(address, process.files.network)]
        own = {inode for each in self.family(process) for inode in each.files.sockets} if found else ()
        return [each for each in found if each.peer not in own]

    def requests_to(self, process: Process, addresses: Iterable[str]) -> int:
        return sum(each.may_be_request for each in self.connections(process, addresses))

    def leads_to_work(self, process: Process, heeds_ignore: bool = True) -> bool:
        """A helper does not, and neither does a launcher that has nothing but helpers under it."""
        program, children = self.program(process), self.children(process)
        if program.role is Role.SCHEDULER or (heeds_ignore and self.is_ignored(process)):
            return False
        if program.role is Role.HELPER:
            return self.has_inherited_work(process, heeds_ignore)
        return (
            program.role is not Role.LAUNCHER
            or not children
            or any(self.leads_to_work(each, heeds_ignore) for each in children)
        )

    def has_inherited_work(self, process: Process, heeds_ignore: bool) -> bool:
        """A program such as `tail -f` is often there only to keep a unit or a container alive."""
        return self.program(process).starts_nothing and any(
            not self.is_own_fork(each) and self.leads_to_work(each, heeds_ignore) for each in self.children(process)
        )
