"""Kills the script's process group just before the KILL_AT-th call that could change something.

A signal and the mark just before it count as one step. A kill between them leaves the worker untold, by design.
"""

import os
import signal
import sys

changes_left = int(os.environ.pop("KILL_AT", "0"))
has_just_marked = False


def count_change(event, arguments):
    global changes_left, has_just_marked
    if event == "open" and arguments[2] & os.O_CREAT:
        has_just_marked = "/.once/" in str(arguments[0])
    if event == "os.kill" and has_just_marked and changes_left == 1:
        has_just_marked = False
        return
    writes = (
        event == "open"
        and (arguments[2] & (os.O_WRONLY | os.O_RDWR))
        and "/.once/" not in str(arguments[0])
    )
    if writes or event in (
        "os.kill",
        "subprocess.Popen",
        "os.remove",
        "os.rename",
        "socket.connect",
    ):
        changes_left -= 1
        if changes_left == 0:
            os.killpg(0, signal.SIGKILL)


sys.addaudithook(count_change)
