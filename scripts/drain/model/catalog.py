"""What is known about programs. The entries are data, which the Java catalog writes."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from drain.model.regex import matches


class Role(Enum):
    FRONT_END = auto()
    SERVER = auto()
    WORKER = auto()
    JOB = auto()
    RUNNER = auto()
    LAUNCHER = auto()
    SUPERVISOR = auto()
    SCHEDULER = auto()
    HOST = auto()
    HELPER = auto()
    PAUSE = auto()
    RUNTIME = auto()


class Program(NamedTuple):
    """One entry. `Trait.java` says what each field means."""

    name: str
    role: Role
    runs_as: str = ""
    command: str = ""
    signal: str = ""
    idle_title: str = ""
    ready_title: str = ""
    last_call_signal: str = ""
    stop_seconds: int = 0
    threads: int = 0
    own_listeners: bool = False
    shell: bool = False
    relays_output: bool = False
    starts_nothing: bool = False
    starts_containers: bool = False
    ends_by_itself: bool = False
    client: str = ""
    honest_signals: str = ""

    @property
    def answers_requests(self) -> bool:
        return self.role in (Role.FRONT_END, Role.SERVER)

    @property
    def is_workload(self) -> bool:
        return self.answers_requests or self.role is Role.WORKER

    @property
    def takes_jobs(self) -> bool:
        return self.role in (Role.WORKER, Role.RUNNER)

    @property
    def is_work(self) -> bool:
        return self.answers_requests or self.takes_jobs

    @property
    def restarts_work(self) -> bool:
        return self.role in (Role.SUPERVISOR, Role.RUNNER)

    @property
    def does_no_work(self) -> bool:
        return self.role in (Role.HELPER, Role.PAUSE)


UNKNOWN = Program("unknown", Role.RUNTIME)
FIRST_WORD = re.compile(r"(?:[^ ]*/)?[(\[-]?([^ 0-9:.(\[]*)")


class Catalog:
    def __init__(self, entries: list[Any]) -> None:
        self._programs = {name: Program(name, Role[role], *rest, **traits) for name, role, *rest, traits in entries}
        self._by_first_word: dict[str, list[Program]] = {}
        for program in self._programs.values():
            for word in program.runs_as.split():
                self._by_first_word.setdefault(word, []).append(program)
        self.recognise = lru_cache(maxsize=5000)(self._recognise)

    def named(self, name: str) -> Program:
        return self._programs.get(name, UNKNOWN)

    def _recognise(self, command: str) -> Program:
        candidates = self._by_first_word.get(FIRST_WORD.findall(command)[0], [])
        return next((each for each in candidates if matches(each.command, command)), UNKNOWN)
