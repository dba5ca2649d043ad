"""The settings of nginx and sqsd on a Beanstalk worker."""

from __future__ import annotations

import glob
import os
import re
from functools import lru_cache

from drain.host.files import read_text

SQSD_SETTINGS = "/etc/aws-sqsd.d/default.yaml"
UPSTREAM = r"(?:_pass|server)\s+(?:[a-z]+://)?(?:(?:localhost|127[0-9.]+|0\.0\.0\.0|\[::1]):(\d+)|unix:(/[^:; ]+))"
MOST_FILES = 1000


@lru_cache(maxsize=None)
def read_upstreams(pid: int, command: str) -> tuple[str, ...]:
    """Returns the local ports and Unix sockets that an nginx passes requests to.

    `nginx -T` would resolve the includes, but it also gives nginx's temporary folders to the user that it runs as. The
    program holds the options that it was built with.
    """
    program = read_text(f"/proc/{pid}/exe", limit=1 << 24)

    def option(flag: str, built_with: str, usual: str) -> str:
        found = re.search(f" {flag} ([^ ]+)", command) or re.search(f"{built_with}=([^ \0]+)", program)
        return found[1] if found else usual

    paths = [os.path.join(option("-p", "--prefix", "/usr/local/nginx"), option("-c", "--conf-path", "conf/nginx.conf"))]
    upstreams = []
    for path in paths:
        text = re.sub("#.*", "", read_text(path))
        upstreams += [port or socket for port, socket in re.findall(UPSTREAM, text)]
        for pattern in re.findall(r"""(?<![^;{\s])include\s+["']?([^;"'\s]+)""", text):
            found = glob.glob(os.path.join(os.path.dirname(paths[0]), pattern))
            paths += sorted(set(found) - set(paths))[: max(0, MOST_FILES - len(paths))]
    return tuple(upstreams)


def read_sqsd_patience() -> int:
    """Returns for how many seconds after a job began its message can still be deleted."""
    given = re.findall(r"""(?m)^ *(visibility|inactivity)_timeout:[ "']*([1-9]\d*)""", read_text(SQSD_SETTINGS))
    return min(map(int, {"visibility": "300", "inactivity": "299", **dict(given)}.values()))
