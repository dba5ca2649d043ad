"""What an instance showed at one moment. Times are in seconds since boot.

Every snapshot has the processes and the containers. The rest costs more, so it is there only in answer to a question.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

# This stands for the units that wait to start something.
PENDING_UNITS = "*"


class Files(NamedTuple):
    """What a process has open. An open file is known by the text of its link, such as `pipe:[7]`."""

    program: str = ""
    input: str = ""
    outputs: tuple[str, ...] = ()
    # These are the descriptors of the pipes that it reads, and the inodes of its sockets, beyond the standard three.
    pipes: tuple[int, ...] = ()
    sockets: tuple[int, ...] = ()
    # This is empty in the instance's own network.
    network: str = ""


class Process(NamedTuple):
    # Pids are reused, so a process is known by PID:START_TIME.
    id: str
    pid: int
    parent: int
    group: int
    session: int
    started: float
    name: str
    command: str
    state: str = "S"
    has_terminal: bool = False
    # A fork still runs its parent's program.
    is_fork: bool = False
    threads: int = 1
    blocked: int = 0
    ignored: int = 0
    caught: int = 0
    control_group: str = ""
    belongs_to_a_drain: bool = False
    user: int = 0
    # In a container it has another pid.
    inner_pid: int = 0
    waits_on_a_pipe: bool = False
    # It has its terminal's keys one by one, as an editor, a pager or a console has.
    is_interactive: bool = False
    script: str = ""
    files: Files = Files()

    @property
    def is_suspended(self) -> bool:
        return self.state == "T"

    @property
    def unit(self) -> str:
        """The system service that it runs in. A service inside a scope belongs to a container."""
        path, found, _ = (self.control_group + "/").partition(".service/")
        return path.rpartition("/")[2] + ".service" if found and ".scope/" not in path and "/user@" not in path else ""


class Exit(NamedTuple):
    """How a process ended: with a code, or by a signal."""

    code: int = 0
    signal: str = ""
    # A zombie still has its parent.
    parent: int = 0


class Unit(NamedTuple):
    name: str
    state: str = "inactive"
    sub_state: str = "dead"
    is_loaded: bool = True
    is_transient: bool = False
    type: str = "simple"
    main_pid: int = 0
    stop_signal: str = "TERM"
    has_stop_command: bool = False
    # Its stop command is a script that sends TERM, and soon kills.
    stop_kills: bool = False
    is_bound: bool = False
    triggers: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    # This text changes whenever the unit is started.
    start_times: str = ""
    last_pid: int = 0
    last_exit: Exit | None = None

    @property
    def is_running(self) -> bool:
        return self.state not in ("inactive", "failed")


class Container(NamedTuple):
    id: str
    name: str
    pid: int
    labels: dict[str, str]
    stop_signal: str = "TERM"
    removes_itself: bool = False
    has_ports: bool = False

    @property
    def service(self) -> str:
        return self.labels.get("com.docker.compose.service", "")

    @property
    def orchestrator(self) -> str:
        """ECS and Kubernetes drain their own containers."""
        if self.name == "ecs-agent" or any(each.startswith("com.amazonaws.ecs.") for each in self.labels):
            return "ECS"
        return "Kubernetes" if any(each.startswith("io.kubernetes.") for each in self.labels) else ""


class Supervised(NamedTuple):
    """What its supervisor has been told about a child. The signal is empty unless one was chosen for it."""

    name: str = ""
    stop_signal: str = ""
    # The supervisor listens for it, and hands it the connections.
    shares_sockets: bool = False
    # supervisord stops the programs with the lowest priority last.
    priority: int = 999
    # A timer of a user's systemd has started it.
    is_job: bool = False
    # pm2 keeps the exit status, in a place that can be found only while the child runs.
    keeper: str = ""


class Connection(NamedTuple):
    may_be_request: bool = True
    # This is the inode of the caller's socket, if the caller is in the same network.
    peer: int = 0


class PidFile(NamedTuple):
    pid: int
    written: float
    # These processes have that pid in a container, and see this very file.
    sharers: tuple[int, ...] = ()
    user: int = 0


class Topic(Enum):
    # The subject is a process's id. What it has open is read afresh, though it shows no other change.
    PROCESS = auto()
    # The subject is an id and the keeper of its exit status.
    EXIT = auto()
    # The subject is a unit's name or a pattern. The answer is kept until the unit's processes change.
    UNIT = auto()
    CHANGING_UNIT = auto()
    PID_FILE = auto()
    # The subject is a network.
    LISTENERS = auto()
    # The subject is a network, and a port or a socket's path.
    CONNECTIONS = auto()
    PACKAGES = auto()
    UPSTREAMS = auto()
    # The subject is the id of a supervisord.
    PROGRAMS = auto()


class Question(NamedTuple):
    topic: Topic
    subject: str = ""


class Snapshot(NamedTuple):
    now: float
    own_pid: int
    processes: tuple[Process, ...]
    exits: dict[str, Exit] = {}
    # This says what could not be read, by its source: systemd, Docker, or a pid.
    faults: dict[str, str] = {}
    # The kernel has killed this many processes for lack of memory.
    oom_kills: int = 0
    has_systemd: bool = False
    has_sqsd_settings: bool = False
    containers: tuple[Container, ...] = ()
    # These containers have no process, since Docker is about to start them again.
    restarting: tuple[Container, ...] = ()
    supervised: dict[str, Supervised] = {}
    units: dict[str, tuple[Unit, ...]] = {}
    pid_files: dict[str, PidFile] = {}
    # Each network has its listening sockets' ports and paths, by inode.
    listeners: dict[str, dict[int, str]] = {}
    connections: dict[str, tuple[Connection, ...]] = {}
    packaged_units: frozenset[str] | None = None
    upstreams: tuple[str, ...] = ()
    # Each supervisord has its socket and the name of a program, by the pid that it knows that program by.
    programs: dict[str, dict[int, tuple[str, str]]] = {}


def pid_of(process_id: str) -> int:
    return int(process_id.partition(":")[0])
