"""The settings of nginx and sqsd on a Beanstalk worker."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from drain.host.files import include, read_text

SQSD_SETTINGS = "/etc/aws-sqsd.d/default.yaml"
UPSTREAM = (
    r"(?:_pass|server)\s+(?:[a-z]+://)?(?:(?:localhost|(?:127|172)[0-9.]+|0\.0\.0\.0|\[::1]):(\d+)|unix:(/[^:; ]+))"
)


@lru_cache(maxsize=None)
def read_upstreams(command: str) -> tuple[str, ...]:
    """Returns the ports and Unix sockets, here or in a container, that an nginx passes requests to.

    `nginx -T` would resolve the includes, but it also gives nginx's temporary folders to the user that it runs as.
    """
    options = dict(re.findall(r" -([pc]) ([^ ]+)", command))
    paths = [os.path.join(options.get("p", ""), options.get("c", "/etc/nginx/nginx.conf"))]
    upstreams = []
    for path in paths:
        text = re.sub("#.*", "", read_text(path))
        upstreams += [port or socket for port, socket in re.findall(UPSTREAM, text)]
        for pattern in re.findall(r"""(?<![^;{\s])include\s+["']?([^;"'\s]+)""", text):
            include(paths, os.path.join(os.path.dirname(paths[0]), pattern))
    return tuple(upstreams)


def read_sqsd_patience() -> int:
    """Returns for how many seconds after a job began its message can still be deleted."""
    given = re.findall(r"""(?m)^ *(visibility|inactivity)_timeout:[ "']*([1-9]\d*)""", read_text(SQSD_SETTINGS))
    return min(map(int, {"visibility": "300", "inactivity": "299", **dict(given)}.values()))
