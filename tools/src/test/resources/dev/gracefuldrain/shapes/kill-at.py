"""Kills the script's process group just before the KILL_AT-th call that could change something."""

import os
import signal
import sys

changes_left = int(os.environ.pop("KILL_AT", "0"))


def count_change(event, arguments):
    global changes_left
    writes = event == "open" and (arguments[2] & (os.O_WRONLY | os.O_RDWR)) and "/.once/" not in str(arguments[0])
    if writes or event in ("os.kill", "subprocess.Popen", "os.remove", "os.rename", "socket.connect"):
        changes_left -= 1
        if changes_left == 0:
            os.killpg(0, signal.SIGKILL)


sys.addaudithook(count_change)
