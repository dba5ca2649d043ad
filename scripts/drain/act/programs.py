"""supervisord and runit can stop and start one program, and leave the others running."""

from __future__ import annotations

import os
import stat
from contextlib import suppress

from drain.host.files import O_PATH
from drain.host.supervisord import call_supervisord
from drain.model.snapshot import Process


def order_supervisord(supervisor: Process, socket: str, method: str, name: str) -> bool:
    fault = call_supervisord(supervisor, socket, method, name, False)
    return fault is True or "ALREADY_STARTED" in str(fault) or "BAD_NAME" in str(fault)


def order_runit(runsv: Process, letters: str) -> bool:
    """Its user may have put a link in the place of the pipe, so only a pipe of that user's own is written to."""
    with suppress(OSError):
        place = os.open(f"/proc/{runsv.pid}/cwd/supervise/control", O_PATH)
        try:
            found = os.fstat(place)
            if stat.S_ISFIFO(found.st_mode) and runsv.user in (0, found.st_uid):
                # A pipe that is opened for reading too never blocks.
                with open(os.open(f"/proc/self/fd/{place}", os.O_RDWR | os.O_NONBLOCK), "w") as pipe:
                    pipe.write(letters)
                return True
        finally:
            os.close(place)
    return False
