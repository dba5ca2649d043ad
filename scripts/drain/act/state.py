"""What a later command needs to join a drain or take it over. Released scripts read and write the same files.

Each hook has a folder of values. Marks are facts about a process, which hold for every hook. A quiet has a folder too,
with a name that no hook can have, so a drain takes it over as it would another hook's. A restart clears /run.
"""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress

from drain.host.files import read_proc, read_text
from drain.host.processes import identify, is_running
from drain.host.watch import await_change
from drain.model.log import log
from drain.model.snapshot import pid_of

USUAL_ROOT = "/run/graceful-drain"
SPARE_FOLDERS = ("/dev/shm", "/var/tmp", "/tmp")
QUIET_FOLDER = "@quiet"


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path

    def file(self, name: str) -> str:
        return f"{self.path}/{name}"

    def names(self) -> list[str]:
        with suppress(OSError):
            return sorted(os.listdir(self.path))
        return []

    def has(self, name: str) -> bool:
        return os.path.exists(self.file(name))

    def text(self, name: str) -> str:
        return read_text(self.file(name), limit=-1)

    def lines(self, name: str) -> list[str]:
        """A line that a full disk has cut short does not count."""
        return self.text(name).split("\n")[:-1]

    def read(self, name: str) -> str:
        return next(iter(self.lines(name)), "")

    def number(self, name: str) -> int:
        return int(self.read(name) or 0)

    def write(self, name: str, text: object, mode: str = "w") -> bool:
        try:
            with open(self.file(name), mode, errors="replace") as file:
                file.write(f"{text}\n")
        except FileExistsError:
            raise
        except OSError:
            log.once(f"{self.path} is full or cannot be written, so no later command can take over")
            return False
        return True

    def append(self, name: str, text: object) -> bool:
        return self.write(name, text, "a")

    def remove(self, *names: str) -> None:
        for name in names:
            with suppress(OSError):
                os.remove(self.file(name))

    def has_drain(self, now: float) -> bool:
        return now < self.number("expires")


class State(Folder):
    """One hook's folder. A full /run must not cost any work, so the state then moves, or lives only in this process."""

    def __init__(self, hook: str) -> None:
        """A quiet's state never moves, since no later command would look for it in /run again."""
        self.own_id = identify(os.getpid())
        name = hook.replace("/", "%")
        boot = read_proc("sys/kernel/random/boot_id").strip()
        spares = [f"{folder}/graceful-drain-{boot}" for folder in SPARE_FOLDERS]
        first = next(filter(is_ours, reversed(spares)), USUAL_ROOT)
        roots = [first, *(each for each in spares if not is_ours(each) and hook != QUIET_FOLDER)]
        self.root = Folder(next((each for each in roots if self._prepare(each, name)), first))
        if self.root.path != first:
            subprocess.call(["/bin/cp", "-R", first + "/.", self.root.path], stderr=subprocess.DEVNULL)
        if self.root.path != USUAL_ROOT:
            log.report(f"/run is full or cannot be written, so the drain keeps its state in {self.root.path}")
        super().__init__(self.root.file(name))
        self.once = Folder(self.root.file(".once"))
        self.quiet = Folder(self.root.file(QUIET_FOLDER))
        self.known_marks: dict[str, str] = {}

    def _prepare(self, root: str, name: str) -> bool:
        with suppress(OSError):
            os.makedirs(root, 0o700, exist_ok=True)
            if is_ours(root):
                os.makedirs(f"{root}/.once", 0o700, exist_ok=True)
                os.makedirs(f"{root}/{name}", 0o700, exist_ok=True)
                with open(f"{root}/.once/{self.own_id}.command", "w") as file:
                    file.write(self.own_id + "\n")
                return True
        return False

    def await_turn(self, seconds: float) -> bool:
        """Commands for one hook take turns.

        The lock is a queue, held by the first that still runs, so a kill leaves no lock.
        """
        self.append("queue", self.own_id)
        for other in self.lines("queue"):
            if other == self.own_id:
                break
            if is_running(other):
                log.progress(f"Joining the drain that pid {pid_of(other)} runs")
                await_change([other], seconds, lambda: False)
                if is_running(other):
                    return False
        return True

    def folders(self) -> list[Folder]:
        return [Folder(self.root.file(name)) for name in self.root.names() if name != ".once"]

    def quiet_line(self, text: str) -> str:
        """Returns the name under which a quiet has run this line, unless a resume has undone it."""
        names = (name for name in self.quiet.names() if name.endswith(".line"))
        return next((name for name in names if self.quiet.text(name).rstrip("\n") == text.rstrip("\n")), "")

    def marks(self) -> dict[str, str]:
        self.known_marks.update(
            {name: self.once.read(name) for name in self.once.names() if name not in self.known_marks}
        )
        return dict(self.known_marks)

    def mark(self, name: str, text: str = "") -> bool:
        """Succeeds for only one caller on this instance, whichever hook it drains for."""
        if name in self.known_marks:
            return False
        self.known_marks[name] = text
        try:
            self.once.write(name, text, "x")
        except FileExistsError:
            return False
        return True


def is_ours(path: str) -> bool:
    """Other users can write beside a spare folder."""
    return os.path.isdir(path) and not os.path.islink(path) and os.stat(path).st_uid == os.geteuid()
