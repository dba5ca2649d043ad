"""What goes into a plan, and what comes out of it."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from drain.model.snapshot import Exit

# What may be a worker is told once this share of the time has passed, so that it can still finish.
HALF_WAY = 0.5
# A program that outlives its signal by this long has a handler at work.
HANDLING_SECONDS = 1.5
# Beanstalk runs each line of a Procfile as a unit that is part of this.
PROCFILE_TARGET = "eb-app.target"


class Part(Enum):
    """Each process that matters plays one part. Every other process is a bystander."""

    # It is told once to finish, and is waited for.
    WORKER = auto()
    # It is only waited for: a worker's fork, a program with no handler, or what a launcher runs afterwards.
    JOB = auto()
    # It stands above the work, as a shell or a supervisor does, and is never told in a worker's place.
    LAUNCHER = auto()


class Reach(Enum):
    """How a step came to a process."""

    NAMED = auto()
    # It is a supervisor's program, or a step found it by itself.
    SUPERVISED = auto()
    # It runs under a launcher that the step has found.
    UNDER = auto()
    # The step did not look for it. It stands above the work, or the work has started it.
    INCIDENTAL = auto()


class Handler(Enum):
    NONE = auto()
    # Most runtimes catch TERM whether or not the program has asked for it.
    LIKELY = auto()
    SURE = auto()


class Member(NamedTuple):
    """A process in the plan. One that has ended is kept, since its launcher may start it again."""

    id: str
    step: int
    part: Part
    reach: Reach
    program: str
    # Arguments may hold secrets, so the log gets only the pid and the program's name.
    name: str
    # This is when the plan took it in. It is 0 for a member that an earlier command has recorded.
    since: float = 0
    parent: str = ""
    # Two runs of one program have the same key.
    key: str = ""
    group: int = 0
    unit: str = ""
    signal: str = ""
    handler: Handler = Handler.SURE
    # It is told only once it has no request open.
    is_server: bool = False
    is_web: bool = False
    # It listened on these when it was found.
    addresses: tuple[str, ...] = ()
    # After `other & exec program`, the other one is beside that program.
    beside: str = ""
    has_ended: bool = False
    exit: Exit | None = None

    def order(self) -> tuple[int, int, int]:
        pid, started = self.id.split(":")
        return self.step, int(started), int(pid)

    @property
    def short_name(self) -> str:
        return self.name.partition("(")[2][:-1]

    @property
    def place(self) -> str:
        return self.unit and f" (in {self.unit})"


class UnitClaim(NamedTuple):
    step: int
    main: str
    # Nothing in it would act on a signal, so only its ExecStop knows how to end it.
    stops_itself: bool
    # It has an ExecStop that nothing is known of, so its workers are told by a stop of the unit.
    runs_its_stop: bool = False


class Memory(NamedTuple):
    """What is known so far. Marks are facts that other commands share, and times are this command's own."""

    members: dict[str, Member] = {}
    found: dict[int, str] = {}
    units: dict[str, UnitClaim] = {}
    marks: dict[str, str] = {}
    times: dict[tuple[str, object], float] = {}
    sqsd: str = ""
    upstreams: tuple[str, ...] = ()
    # The turn of these steps has come, and they keep it.
    turns: frozenset[int] = frozenset()


class Situation(NamedTuple):
    # The last call began at this time.
    last_call: float = 0
    # One of the user's lines has been running for this many seconds.
    line_age: float | None = None
    # This share of the time to the deadline has passed.
    time_used: float = 0


class Verb(Enum):
    """The changes that a plan can ask for, in the order in which they are made."""

    PROTECT_UNIT = auto()
    PROTECT_CONTAINER = auto()
    DISARM = auto()
    SUSPEND = auto()
    READ_OUTPUT = auto()
    TELL = auto()
    WAKE = auto()
    STOP_UNIT = auto()
    STOP_CONTAINER = auto()


class Action(NamedTuple):
    verb: Verb
    step: int
    # This is a process's id, a unit's name or a container's id.
    subject: str
    # These are a signal, a unit's settings or triggers, or the descriptors of pipes.
    words: tuple[str, ...] = ()
    # This goes in the log.
    note: str = ""


# A time is kept for each action, under its subject and its verb. One that failed has a time under this too.
FAILED = "failed"
