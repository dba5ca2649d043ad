"""A container's restart policy and what a user's line did outlive a reboot, so their part of the journal does too.

It is laid out as in /run. A unit copies it there at boot, and starts the timer, which finds that the time is up.
"""

from __future__ import annotations

import os
import shutil
import subprocess
from contextlib import suppress

from drain.act.state import QUIET_FOLDER, USUAL_ROOT, Folder, State
from drain.host.systemd import Systemd

LASTING_ROOT = "/var/lib/graceful-drain"
LASTING_KINDS = ("policy", "line")
UNIT = "/etc/systemd/system/graceful-drain-resume.service"
LINK = "/etc/systemd/system/multi-user.target.wants/graceful-drain-resume.service"
COPY_BACK = ["/bin/cp", "--recursive", "--no-clobber", "--preserve=mode", LASTING_ROOT + "/.", USUAL_ROOT]
UNIT_TEXT = f"""\
[Unit]
Description=Undo what a quiet or a deploy had changed before the reboot
After=multi-user.target docker.service
[Service]
ExecStartPre=-{" ".join(COPY_BACK)}
ExecStart=/bin/bash -p {USUAL_ROOT}/{QUIET_FOLDER}/script timer
Restart=on-failure
KillMode=process
[Install]
WantedBy=multi-user.target
"""


def keep_for_a_reboot(state: State) -> None:
    """Raises OSError if it cannot."""
    lasting = Folder(f"{LASTING_ROOT}/{QUIET_FOLDER}")
    os.makedirs(LASTING_ROOT, 0o700, exist_ok=True)
    os.makedirs(lasting.path, exist_ok=True)
    if state.root.has("@program") and not os.path.exists(LASTING_ROOT + "/@program"):
        shutil.copytree(state.root.file("@program"), LASTING_ROOT + "/@program")
    for name in state.names():
        if name.endswith(".line.resume") or (name == "script" and not lasting.has("journal")):
            shutil.copyfile(state.file(name), lasting.file(name))
    with open(lasting.file("journal.new"), "w") as journal:
        journal.writelines(line + "\n" for line in state.lines("journal") if line.split(" ")[0] in LASTING_KINDS)
    os.replace(lasting.file("journal.new"), lasting.file("journal"))
    with open(UNIT, "w") as unit:
        unit.write(UNIT_TEXT)
    os.makedirs(os.path.dirname(LINK), exist_ok=True)
    with suppress(FileExistsError):
        os.symlink(UNIT, LINK)


def recall_after_a_reboot(state: State) -> None:
    """A command may come before the unit has run."""
    if not state.has("journal") and os.path.exists(f"{LASTING_ROOT}/{QUIET_FOLDER}/journal"):
        subprocess.call(COPY_BACK)


def forget_for_a_reboot(systemd: Systemd) -> None:
    for path in (f"{LASTING_ROOT}/{QUIET_FOLDER}/journal", LINK):
        with suppress(OSError):
            os.remove(path)
    if os.path.exists(UNIT):
        # systemd has loaded it if anyone has asked for a reload meanwhile.
        with suppress(OSError):
            systemd.run("systemctl", "daemon-reload")
        with suppress(OSError):
            os.remove(UNIT)
    shutil.rmtree(LASTING_ROOT, ignore_errors=True)
