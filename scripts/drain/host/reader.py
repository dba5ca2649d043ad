"""Takes snapshots, and answers a plan's questions."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import groupby
from typing import Iterable

from drain.host.beanstalk import SQSD_SETTINGS, read_upstreams
from drain.host.clock import Clock, uptime
from drain.host.docker import ask_docker, read_containers
from drain.host.files import is_same_file, read_proc, read_text
from drain.host.packages import read_packaged_units
from drain.host.processes import ProcessTable, is_running
from drain.host.sockets import Network
from drain.host.supervisors import SUPERVISORS, read_exit_under_pm2
from drain.host.systemd import Systemd, SystemdError, has_systemd
from drain.model.catalog import Catalog
from drain.model.log import log
from drain.model.snapshot import (
    PENDING_UNITS,
    Container,
    Exit,
    PidFile,
    Process,
    Question,
    Snapshot,
    Topic,
    Unit,
    pid_of,
)

# Docker shows a container only a moment after its first process has started.
CONTAINER_START_SECONDS = 10


def subjects(questions: Iterable[Question], topic: Topic) -> list[str]:
    return sorted(each.subject for each in questions if each.topic is topic)


class Reader:
    def __init__(self, catalog: Catalog, clock: Clock) -> None:
        self.systemd = Systemd(clock)
        self.catalog = catalog
        self.clock = clock
        self._table = ProcessTable(catalog)
        self._containers: tuple[Container, ...] = ()
        self._asked_docker_about: set[str] = set()
        self._units: dict[str, tuple[set[str], tuple[Unit, ...]]] = {}

    def take_snapshot(self, questions: frozenset[Question]) -> Snapshot:
        now = uptime()
        processes, exits, faults = self._table.read(set(map(pid_of, subjects(questions, Topic.PROCESS))))
        oom_kills = sum(map(int, re.findall(r"\noom_kill (\d+)", read_proc("vmstat"))))
        snapshot = Snapshot(
            now, os.getpid(), processes, exits, faults, oom_kills, has_systemd(), os.path.exists(SQSD_SETTINGS)
        )
        return self.answer(self._add_supervised(self._add_containers(snapshot)), questions)

    def answer(self, snapshot: Snapshot, questions: frozenset[Question]) -> Snapshot:
        """Returns the snapshot with these further answers."""
        exits = {each.partition(" ")[0]: read_exit(each) for each in subjects(questions, Topic.EXIT)}
        files = {path: self._read_pid_file(path, snapshot) for path in subjects(questions, Topic.PID_FILE)}
        masters = self._running(snapshot, "nginx") if Question(Topic.UPSTREAMS) in questions else []
        upstreams = [address for each in masters for address in read_upstreams(each.command)]
        snapshot = snapshot._replace(
            exits={**snapshot.exits, **{process_id: each for process_id, each in exits.items() if each}},
            pid_files={**snapshot.pid_files, **{path: each for path, each in files.items() if each}},
            upstreams=(*snapshot.upstreams, *upstreams),
        )
        if Question(Topic.PACKAGES) in questions:
            snapshot = snapshot._replace(packaged_units=read_packaged_units(self.systemd))
        return add_sockets(self._add_units(snapshot, questions), questions)

    def _running(self, snapshot: Snapshot, name: str) -> list[Process]:
        return [each for each in snapshot.processes if self.catalog.recognise(each.command).name == name]

    def _add_containers(self, snapshot: Snapshot) -> Snapshot:
        """Connecting to its socket can start Docker, so it is asked only when it or a container has started."""
        shims = {each.pid for each in self._running(snapshot, "container-host")}
        first = {each.pid: each for each in snapshot.processes if each.parent in shims}
        started = {each.id for each in [*first.values(), *self._running(snapshot, "dockerd")]}
        young = {each.pid for each in first.values() if snapshot.now < each.started + CONTAINER_START_SECONDS}
        if started - self._asked_docker_about or young - {each.pid for each in self._containers}:
            try:
                self._containers, self._asked_docker_about = read_containers(), started
            except (OSError, ValueError, LookupError) as error:
                snapshot = with_fault(snapshot, "Docker", error)
        return snapshot._replace(
            containers=tuple(each for each in self._containers if each.pid in first),
            restarting=tuple(each for each in self._containers if not each.pid),
        )

    def _add_supervised(self, snapshot: Snapshot) -> Snapshot:
        parents = {
            each.pid: (read, each) for name, read in SUPERVISORS.items() for each in self._running(snapshot, name)
        }
        supervised = {}
        for child in (each for each in snapshot.processes if each.parent in parents):
            read, parent = parents[child.parent]
            try:
                supervised[child.id] = read(parent, child)
            except Exception as error:
                # The child then gets its supervisor's usual signal.
                log.fault(error)
        return snapshot._replace(supervised=supervised)

    def _add_units(self, snapshot: Snapshot, questions: frozenset[Question]) -> Snapshot:
        """Every process that systemd starts is a child of init, so a unit is asked about again when those change."""
        changing = subjects(questions, Topic.CHANGING_UNIT)
        names = sorted({*subjects(questions, Topic.UNIT), *changing})
        if not names or not snapshot.has_systemd:
            return snapshot
        started: dict[str, set[str]] = {}
        for each in snapshot.processes:
            if each.parent == 1 and each.unit and not each.belongs_to_a_drain:
                started.setdefault(each.unit, set()).add(each.id)
        everything = {each for ids in started.values() for each in ids}
        signs = {name: started.get(name, everything) for name in names}
        stale = [
            name
            for name in names
            if name in changing
            or name not in self._units
            or (
                signs[name] != self._units[name][0] if name.endswith(".service") else signs[name] - self._units[name][0]
            )
        ]
        try:
            for _, together in groupby(stale, PENDING_UNITS.__eq__):
                for name, units in self.systemd.show(list(together)).items():
                    self._units[name] = signs[name], units
        except SystemdError as error:
            snapshot = with_fault(snapshot, "systemd", error)
        answers = {name: self._units[name][1] for name in names if name in self._units}
        return snapshot._replace(units={**snapshot.units, **answers})

    def _read_pid_file(self, path: str, snapshot: Snapshot) -> PidFile | None:
        found = re.match(r"[ \t]*([1-9][0-9]{0,8})(?!\S)", read_text(path, limit=100))
        with suppress(OSError):
            if found:
                pid = int(found[1])
                inside = [each.pid for each in snapshot.processes if each.pid != pid == each.inner_pid]
                sharers = tuple(each for each in inside if is_same_file(f"/proc/{each}/root{path}", path))
                user = os.lstat(path).st_uid or os.stat(path).st_uid
                return PidFile(pid, int(os.path.getmtime(path)) - self.clock.offset / 100, sharers, user)
        return None


def with_fault(snapshot: Snapshot, source: str, error: Exception) -> Snapshot:
    return snapshot._replace(faults={**snapshot.faults, source: str(error)})


def read_exit(subject: str) -> Exit | None:
    """Docker reports a death by a signal as 128 plus its number. A container that removes itself leaves no status."""
    _, keeper, place = subject.split(" ", 2)
    if keeper == "pm2":
        return read_exit_under_pm2(place)
    with suppress(OSError):
        ended = ask_docker("POST", place + "/wait")
        return Exit(ended["StatusCode"]) if ended else None
    return None


def add_sockets(snapshot: Snapshot, questions: frozenset[Question]) -> Snapshot:
    listeners, connections = dict(snapshot.listeners), dict(snapshot.connections)
    for topic, subject in questions:
        if topic not in (Topic.LISTENERS, Topic.CONNECTIONS):
            continue
        name, _, address = subject.partition(" ")
        inside = next((each for each in snapshot.processes if name and each.files.network == name), None)
        if name and not inside:
            continue
        network = Network(inside.pid if inside else 0)
        try:
            if topic is Topic.LISTENERS:
                listeners[name] = network.listeners()
            else:
                connections[subject] = network.connections(address)
        except OSError as error:
            if not inside or is_running(inside.id):
                snapshot = with_fault(snapshot, "the table of sockets", error)
    return snapshot._replace(listeners=listeners, connections=connections)
