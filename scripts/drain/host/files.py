"""Reads files that may vanish, or that a user may have replaced with something else."""

from __future__ import annotations

import glob
import os
import stat
from contextlib import suppress

MOST_BYTES = 1 << 20
MOST_FILES = 500
# Some builds of Python lack this flag, which finds a file and does not open it.
O_PATH = 0o10000000
GONE_OR_CLOSED = (FileNotFoundError, ProcessLookupError, PermissionError, NotADirectoryError)


def read_proc(path: str) -> str:
    """Returns a short file of /proc, or nothing once its process has gone. Any other error is no sign of an exit."""
    try:
        descriptor = os.open("/proc/" + path, os.O_RDONLY)
        try:
            return os.read(descriptor, 1 << 17).decode(errors="replace")
        finally:
            os.close(descriptor)
    except GONE_OR_CLOSED:
        return ""


def read_link(path: str) -> str:
    try:
        return os.readlink("/proc/" + path)
    except GONE_OR_CLOSED:
        return ""


def read_text(path: str, start: int = 0, limit: int = MOST_BYTES) -> str:
    """Opens nothing but a regular file, since a pipe would block and a device may act on being opened."""
    with suppress(OSError):
        place = os.open(path, O_PATH)
        try:
            if stat.S_ISREG(os.fstat(place).st_mode):
                with open(f"/proc/self/fd/{place}", "rb") as file:
                    file.seek(start)
                    return file.read(limit).decode(errors="replace")
        finally:
            os.close(place)
    return ""


def include(paths: list[str], pattern: str) -> None:
    """Adds the files that a configuration includes. Its includes may form a ring."""
    paths += sorted(set(glob.glob(pattern)) - set(paths))[: max(0, MOST_FILES - len(paths))]


def is_same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False
