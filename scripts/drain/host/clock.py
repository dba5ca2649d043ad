"""Time follows the kernel's count since boot, so a wall clock that is stepped takes no time from the work."""

from __future__ import annotations

import time

from drain.host.files import read_proc


def uptime() -> float:
    return float(read_proc("uptime").split()[0])


class Clock:
    """The time in epoch seconds, and the deadline. The offset is in hundredths of a second, as the state keeps it."""

    def __init__(self, offset: str = "") -> None:
        self.offset = int(offset or (time.time() - uptime()) * 100)
        self.deadline = 0

    def now(self) -> float:
        return uptime() + self.offset / 100

    def time_left(self) -> float:
        return self.deadline - self.now()
