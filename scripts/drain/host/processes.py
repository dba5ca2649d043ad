"""The table of processes."""

from __future__ import annotations

import os
import re
import termios
from contextlib import suppress
from itertools import islice
from typing import Iterator

from drain.host.files import GONE_OR_CLOSED, read_link, read_proc, read_text
from drain.model.catalog import Catalog, Role
from drain.model.log import log
from drain.model.signals import signal_name
from drain.model.snapshot import Exit, Files, Process, pid_of

# These are places in /proc/PID/stat, counted from the field after the name.
STATE, PARENT, GROUP, SESSION, TERMINAL, FOREGROUND, FLAGS, THREADS, STARTED = 0, 1, 2, 3, 4, 5, 6, 17, 19
BLOCKED, IGNORED, CAUGHT, EXIT_STATUS = 29, 30, 31, 49
FORK_FLAG = 0x40
KERNEL_THREAD_FLAG = 0x200000
PIPE_WAITS = ("pipe_read", "pipe_write", "pipe_wait", "wait_for_partner")
# Every drain command has one of these open on this descriptor, and so has all that it starts.
DRAIN_DESCRIPTOR = 9
DRAIN_FILES = ("/proc/sys/kernel/random/boot_id", "/run/graceful-drain")
# A server opens its listening sockets early, and may then have many thousands of connections.
MOST_SOCKETS = 64
MOST_DESCRIPTORS = 2048


def stat_fields(text: str) -> list[str]:
    """A name may itself hold spaces and brackets."""
    return text.rpartition(") ")[2].split()


def has_exited(fields: list[str]) -> bool:
    """A zombie has, unless other threads live on."""
    return not fields or (fields[STATE] in "ZX" and int(fields[THREADS]) <= 1)


def identify(pid: int) -> str:
    """Returns the id of the process that has this pid now, or nothing."""
    fields = stat_fields(read_proc(f"{pid}/stat"))
    return "" if has_exited(fields) else f"{pid}:{fields[STARTED]}"


def is_running(process_id: str) -> bool:
    return bool(re.fullmatch(r"\d+:\d+", process_id)) and identify(pid_of(process_id)) == process_id


def read_variables(pid: int) -> dict[str, str]:
    """Returns the environment that a process was started with."""
    return dict(re.findall(r"([^\0=]+)=([^\0]*)", read_proc(f"{pid}/environ")))


class ProcessTable:
    """A process that shows no change is not read again, which keeps a snapshot of thousands cheap."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._network = read_link("self/ns/net")
        self._known: dict[str, tuple[str, Process | None]] = {}

    def read(self, followed: set[int]) -> tuple[tuple[Process, ...], dict[str, Exit], dict[str, str]]:
        """Returns the running processes, the exits of the zombies, and what could not be read."""
        table: dict[str, tuple[str, Process | None]] = {}
        exits: dict[str, Exit] = {}
        faults = {}
        # A process may start another and exit while the table is read, so the list is read again.
        for _ in range(2):
            for pid in [name for name in os.listdir("/proc") if name.isdigit() and name not in table]:
                try:
                    table[pid] = self._read_one(pid, int(pid) in followed, exits)
                except Exception as error:
                    table[pid] = "", self._known.get(pid, ("", None))[1]
                    faults[f"pid {pid}"] = log.fault(error)
        self._known = table
        return tuple(process for _, process in table.values() if process), exits, faults

    def _read_one(self, pid: str, is_followed: bool, exits: dict[str, Exit]) -> tuple[str, Process | None]:
        stat = read_proc(pid + "/stat")
        earlier_stat, earlier = self._known.get(pid, ("", None))
        if stat == earlier_stat and not is_followed:
            return stat, earlier
        fields = stat_fields(stat)
        if not fields or int(fields[FLAGS]) & KERNEL_THREAD_FLAG:
            return stat, None
        process_id = f"{pid}:{fields[STARTED]}"
        if has_exited(fields):
            code, number = divmod(int(fields[EXIT_STATUS]), 256)
            exits[process_id] = Exit(code, signal_name(number & 127) if number else "", int(fields[PARENT]))
            return "", None
        arguments = read_proc(pid + "/cmdline").rstrip("\0").split("\0")
        if arguments == [""] and earlier and earlier.id == process_id:
            # A process loses its command line and its files a moment before it has exited.
            return "", earlier
        groups = re.findall(r":(?:name=systemd)?:(/.+)", read_proc(pid + "/cgroup"))
        process = Process(
            id=process_id,
            pid=int(pid),
            parent=int(fields[PARENT]),
            group=int(fields[GROUP]),
            session=int(fields[SESSION]),
            started=int(fields[STARTED]) / 100,
            name=stat[stat.index("(") + 1 : stat.rindex(")")],
            command=" ".join(filter(None, arguments)),
            state=fields[STATE],
            has_terminal=fields[TERMINAL] != "0",
            is_fork=bool(int(fields[FLAGS]) & FORK_FLAG),
            threads=int(fields[THREADS]),
            blocked=int(fields[BLOCKED]),
            ignored=int(fields[IGNORED]),
            caught=int(fields[CAUGHT]),
            control_group=groups[0] if groups else "",
            belongs_to_a_drain=read_link(f"{pid}/fd/{DRAIN_DESCRIPTOR}") in DRAIN_FILES,
        )
        program = self.catalog.recognise(process.command)
        if program.role is Role.PAUSE:
            return stat, process
        status = dict(re.findall(r"(?m)^(Uid|NSpid):\t(.*)", read_proc(pid + "/status")))
        return stat, process._replace(
            user=int(status.get("Uid", "0").split()[0]),
            inner_pid=int(status.get("NSpid", pid).split()[-1]),
            waits_on_a_pipe=read_proc(pid + "/wchan").endswith(PIPE_WAITS),
            is_interactive=fields[FOREGROUND] == fields[GROUP] and has_raw_terminal(pid),
            script=read_script(pid, arguments) if program.shell else "",
            files=self._read_files(pid),
        )

    def _read_files(self, pid: str) -> Files:
        links, pipes, sockets = {}, [], []
        for number, link in islice(read_descriptors(pid), MOST_DESCRIPTORS):
            links[number] = link
            if number > 2 and link.startswith("pipe:"):
                pipes.append(number)
            if number > 2 and link.startswith("socket:"):
                sockets.append(int(link[8:-1]))
            if len(sockets) == MOST_SOCKETS:
                break
        network = read_link(pid + "/ns/net")
        return Files(
            program=read_link(pid + "/exe"),
            input=links.get(0, ""),
            outputs=(links.get(1, ""), links.get(2, "")),
            pipes=tuple(each for each in pipes if re.search(r"flags:\t\d*0\n", read_proc(f"{pid}/fdinfo/{each}"))),
            sockets=tuple(sockets),
            network="" if network == self._network else network,
        )


def read_descriptors(pid: str) -> Iterator[tuple[int, str]]:
    """The kernel lists them a thousand at a time, which is slow, so the list is read only after the first gap."""
    for number in range(MOST_DESCRIPTORS):
        link = read_link(f"{pid}/fd/{number}")
        if not link:
            break
        yield number, link
    with suppress(*GONE_OR_CLOSED), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in entries:
            if int(entry.name) > number:
                yield int(entry.name), read_link(f"{pid}/fd/{entry.name}")


def has_raw_terminal(pid: str) -> bool:
    """A pager reads its keys from the terminal that it writes to."""
    with suppress(OSError, termios.error):
        if re.fullmatch(r"/dev/(pts/|tty)\w+", read_link(pid + "/fd/1")):
            with open(os.open(f"/proc/{pid}/fd/1", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)) as terminal:
                return not termios.tcgetattr(terminal)[3] & termios.ICANON
    return False


def read_script(pid: str, arguments: list[str]) -> str:
    """Returns the text that a shell runs. bash keeps its file open on descriptor 255, and dash on 10."""
    words = [word for word in arguments[1:] if not word.startswith("-")]
    if any(re.fullmatch(r"-[a-z]*c", word) for word in arguments[1:]):
        # The other words are the script's arguments, unless it runs them.
        return "\n".join(words if words and "eval" in words[0] else words[:1])
    return read_text(f"/proc/{pid}/fd/255", limit=1 << 16) or read_text(f"/proc/{pid}/fd/10", limit=1 << 16)
