"""Drop-ins under /run, which a reboot clears."""

from __future__ import annotations

import os
from typing import Iterable

from drain.act.processes import ChangeError
from drain.host.systemd import Systemd

FOLDER = "/run/systemd/system"
# The last file by name wins, so this one sorts after override.conf.
DROP_IN = "zzzz-graceful-drain-stop.conf"


def write_drop_in(unit: str, settings: Iterable[str], name: str = DROP_IN, section: str = "Service") -> None:
    folder = f"{FOLDER}/{unit}.d"
    try:
        os.makedirs(folder, exist_ok=True)
        with open(f"{folder}/{name}", "w") as file:
            file.write("\n".join([f"[{section}]", *settings, ""]))
    except OSError:
        raise ChangeError(
            f"could not write to {folder}, so systemd may restart or kill the work; is /run full?"
        ) from None


def systemctl(systemd: Systemd, *words: str) -> None:
    try:
        systemd.run("systemctl", *words)
    except OSError as error:
        raise ChangeError(f"systemctl {' '.join(words)} failed: {error}") from None
