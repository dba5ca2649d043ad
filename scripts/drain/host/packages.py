"""The units that packages have installed."""

from __future__ import annotations

import glob
import os
import re
from functools import lru_cache

from drain.host.files import read_text
from drain.host.systemd import Systemd

UNIT_FILE = r"(?m)/(?:systemd/system|init\.d)/([^/\s]+)$"


@lru_cache(maxsize=None)
def read_packaged_units(systemd: Systemd) -> frozenset[str]:
    """A team may put a unit of its own among the packages' ones, so the package manager is asked."""
    lists = glob.glob("/var/lib/dpkg/info/*.list")
    if lists:
        names = {name for path in lists for name in re.findall(UNIT_FILE, read_text(path))}
    else:
        paths = [
            path
            for folder in ("usr/lib/systemd/system", "etc/systemd/system", "etc/init.d")
            for path in glob.glob(f"/{folder}/*")
        ]
        # With no rpm either, only a unit that stands beside the system's own is taken for a package's.
        answer = systemd.run(
            "sh", "-c", 'rpm -qf -- "$@" || [ $? != 127 ] || printf "%s is not owned\n" /etc/*/*/*', "sh", *paths
        )
        names = {os.path.basename(path) for path in set(paths) - set(re.findall(r"(/\S+) is not owned", answer))}
    return frozenset(name if "." in name else name + ".service" for name in names)
