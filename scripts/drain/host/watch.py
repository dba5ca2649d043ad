"""Sleeps until something may have changed, which costs far less than a snapshot."""

from __future__ import annotations

import os
import select
import time
from typing import Callable, Iterable

from drain.host.clock import uptime
from drain.host.files import read_proc
from drain.host.processes import is_running
from drain.model.regex import LIBC
from drain.model.snapshot import pid_of

PIDFD_OPEN = 434
MOST_PROCESSES = 100
POLL_SECONDS = 0.2


def read_signs(titled: Iterable[int], in_networks: Iterable[int]) -> list[str]:
    """Returns these processes' titles, and the numbers of sockets in those ones' networks."""
    paths = [*(f"{pid}/cmdline" for pid in titled), *(f"{pid}/net/sockstat" for pid in in_networks)]
    return [read_proc(path).partition(" orphan ")[0] for path in paths]


def await_change(process_ids: Iterable[str], seconds: float, has_changed: Callable[[], bool]) -> None:
    """Returns when one of the processes has exited, when the callback says so, or when the time is up."""
    until = uptime() + seconds
    watched = list(process_ids)[:MOST_PROCESSES]
    descriptors = [LIBC.syscall(PIDFD_OPEN, pid_of(each), 0) for each in watched]
    # Before Linux 5.3 there is no descriptor that shows an exit.
    polled = [each for each, descriptor in zip(watched, descriptors) if descriptor < 0][:10]
    descriptors = [each for each in descriptors if each >= 0]
    try:
        while all(map(is_running, watched)) and not has_changed():
            watched, left = polled, until - uptime()
            if left <= 0 or select.select(descriptors, [], [], min(POLL_SECONDS, left))[0]:
                break
    finally:
        for each in descriptors:
            os.close(each)


def await_that(condition: Callable[[], object], seconds: float) -> bool:
    until = uptime() + seconds
    while not condition():
        if uptime() >= until:
            return False
        time.sleep(POLL_SECONDS / 4)
    return True
