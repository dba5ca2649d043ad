"""Takes snapshots, and answers a plan's questions."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from copy import copy
from itertools import groupby
from typing import Iterable

from drain.host.beanstalk import read_upstreams
from drain.host.clock import Clock, uptime
from drain.host.docker import read_containers, read_exit_under_docker
from drain.host.files import is_same_file, read_proc, read_text
from drain.host.packages import read_packaged_units
from drain.host.processes import ProcessTable, is_running
from drain.host.sockets import read_connections, read_listeners
from drain.host.supervisors import SUPERVISORS, read_exit_under_pm2
from drain.host.systemd import Systemd, has_systemd
from drain.model.catalog import Catalog
from drain.model.log import log
from drain.model.snapshot import (
    PENDING_UNITS,
    Container,
    PidFile,
    Process,
    Question,
    Snapshot,
    Supervised,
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
        self._began = uptime()
        self._table = ProcessTable(catalog)
        self._containers: tuple[Container, ...] = ()
        self._asked_docker_about: set[str] = set()
        # These still show which programs are servers when their nginx has exited.
        self._upstreams: set[str] = set()
        self._units: dict[str, tuple[Unit, ...]] = {}
        # These were the children of init when systemd was asked about each name.
        self._signs: dict[str, set[str]] = {}

    def take_snapshot(self, questions: frozenset[Question]) -> Snapshot:
        now = uptime()
        processes, exits, faults = self._table.read(set(map(pid_of, subjects(questions, Topic.PROCESS))))
        oom_kills = sum(map(int, re.findall(r"\noom_kill (\d+)", read_proc("vmstat"))))
        snapshot = Snapshot(now, os.getpid(), processes, exits, faults, oom_kills, has_systemd())
        snapshot = self._add_containers(snapshot)
        return self.answer(snapshot._replace(supervised=self._read_supervised(snapshot)), questions)

    def answer(self, snapshot: Snapshot, questions: frozenset[Question]) -> Snapshot:
        """Returns a copy of the snapshot with these further answers."""
        snapshot = Snapshot._make(map(copy, snapshot))
        for subject in subjects(questions, Topic.EXIT):
            add_exit(snapshot, subject)
        for path in subjects(questions, Topic.PID_FILE):
            self._add_pid_file(snapshot, path)
        if Question(Topic.UPSTREAMS) in questions:
            for each in self._running(snapshot, "nginx"):
                self._upstreams.update(read_upstreams(each.command))
            snapshot = snapshot._replace(upstreams=tuple(sorted(self._upstreams)))
        if Question(Topic.PACKAGES) in questions:
            try:
                snapshot = snapshot._replace(packaged_units=read_packaged_units(self.systemd))
            except OSError as error:
                snapshot.faults["the packages"] = str(error)
        self._add_units(snapshot, questions)
        for topic, subject in questions:
            if topic in (Topic.LISTENERS, Topic.CONNECTIONS):
                add_sockets(snapshot, topic, subject)
        return snapshot

    def _running(self, snapshot: Snapshot, name: str) -> list[Process]:
        return [each for each in snapshot.processes if self.catalog.recognise(each.command).name == name]

    def _add_containers(self, snapshot: Snapshot) -> Snapshot:
        """Connecting to its socket can start Docker, so it is asked only when it or a container has started.

        As the command begins, an exit counts too, since it may have come before the restarts were turned off. A later
        one may be a helper's, which the work needs back.
        """
        shims = {each.pid for each in self._running(snapshot, "container-host")}
        first = {each.pid: each for each in snapshot.processes if each.parent in shims}
        started = {each.id for each in [*first.values(), *self._running(snapshot, "dockerd")]}
        young = {each.pid for each in first.values() if snapshot.now < each.started + CONTAINER_START_SECONDS}
        is_early = snapshot.now < self._began + CONTAINER_START_SECONDS
        known = {each.pid for each in self._containers}
        if started - self._asked_docker_about or young - known or (is_early and known - set(first)):
            try:
                self._containers, self._asked_docker_about = read_containers(), started
            except (OSError, ValueError, LookupError) as error:
                snapshot.faults["Docker"] = str(error)
        return snapshot._replace(
            containers=tuple(each for each in self._containers if each.pid in first),
            restarting=tuple(each for each in self._containers if is_early and not each.pid),
        )

    def _read_supervised(self, snapshot: Snapshot) -> dict[str, Supervised]:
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
        return supervised

    def _add_units(self, snapshot: Snapshot, questions: frozenset[Question]) -> None:
        """Every process that systemd starts is a child of init, so a unit is asked about again when those change."""
        changing = subjects(questions, Topic.CHANGING_UNIT)
        names = sorted({*subjects(questions, Topic.UNIT), *changing})
        if not names or not snapshot.has_systemd:
            return
        started: dict[str, set[str]] = {}
        for each in snapshot.processes:
            if each.parent == 1 and each.unit and not each.belongs_to_a_drain:
                started.setdefault(each.unit, set()).add(each.id)
        everything = {each for ids in started.values() for each in ids}
        signs = {name: started.get(name, everything) for name in names}

        def is_stale(name: str) -> bool:
            if name in changing or name not in self._units:
                return True
            return (
                signs[name] != self._signs[name] if name.endswith(".service") else not signs[name] <= self._signs[name]
            )

        try:
            for _, together in groupby(filter(is_stale, names), PENDING_UNITS.__eq__):
                for name, units in self.systemd.show(list(together)).items():
                    self._signs[name], self._units[name] = signs[name], units
        except OSError as error:
            snapshot.faults["systemd"] = str(error)
        snapshot.units.update({name: self._units[name] for name in names if name in self._units})

    def _add_pid_file(self, snapshot: Snapshot, path: str) -> None:
        found = re.match(r"[ \t]*([1-9][0-9]{0,8})(?!\S)", read_text(path, limit=100))
        with suppress(OSError):
            if found:
                pid = int(found[1])
                inside = [each.pid for each in snapshot.processes if each.pid != pid == each.inner_pid]
                sharers = tuple(each for each in inside if is_same_file(f"/proc/{each}/root{path}", path))
                user = os.lstat(path).st_uid or os.stat(path).st_uid
                written = int(os.path.getmtime(path)) - self.clock.offset / 100
                snapshot.pid_files[path] = PidFile(pid, written, sharers, user)


def add_exit(snapshot: Snapshot, subject: str) -> None:
    process_id, keeper, place = subject.split(" ", 2)
    status = read_exit_under_pm2(place) if keeper == "pm2" else read_exit_under_docker(place)
    if status:
        snapshot.exits[process_id] = status


def add_sockets(snapshot: Snapshot, topic: Topic, subject: str) -> None:
    network, _, address = subject.partition(" ")
    inside = next((each for each in snapshot.processes if each.files.network == network), None) if network else None
    if network and not inside:
        return
    pid = inside.pid if inside else 0
    try:
        if topic is Topic.LISTENERS:
            snapshot.listeners[subject] = read_listeners(pid)
        else:
            snapshot.connections[subject] = read_connections(pid, address)
    except OSError as error:
        if not inside or is_running(inside.id):
            snapshot.faults["the table of sockets"] = str(error)
