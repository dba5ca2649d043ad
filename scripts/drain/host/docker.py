"""Docker's containers, through its Engine API."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from typing import Any

from drain.host.processes import identify
from drain.host.unix_socket import ask, connect
from drain.model.signals import signal_name
from drain.model.snapshot import Container, Exit

SOCKET = "/run/docker.sock"


def ask_docker(method: str, path: str, body: str = "") -> Any:
    """Returns None for a container that has been removed. Raises OSError for any other failure."""
    status, reply = ask(connect(SOCKET), method, "/containers/" + path, body, "application/json")
    if status >= 400 and status != 404:
        raise OSError(f"Docker answered {status}: {reply.decode(errors='replace').strip()}")
    return None if status == 404 else json.loads(reply or "{}")


def read_containers() -> tuple[Container, ...]:
    try:
        listed = ask_docker("GET", "json")
    except (FileNotFoundError, ConnectionRefusedError):
        # These containers are not Docker's.
        return ()
    inspected = (inspect(each["Id"]) for each in listed)
    return tuple(read_container(each) for each in inspected if each and each["State"]["Running"])


def inspect(container_id: str) -> Any:
    """Docker learns of an exit a moment later, and only then shows whether it will restart the container."""
    for _ in range(20):
        details = ask_docker("GET", container_id + "/json")
        if not details or not details["State"]["Pid"] or identify(details["State"]["Pid"]):
            break
        time.sleep(0.05)
    return details


def read_container(details: dict[str, Any]) -> Container:
    return Container(
        id=details["Id"],
        name=details["Name"].lstrip("/"),
        pid=details["State"]["Pid"],
        labels=details["Config"].get("Labels") or {},
        stop_signal=signal_name(details["Config"].get("StopSignal") or "TERM"),
        removes_itself=details["HostConfig"]["AutoRemove"],
        has_ports=bool(details["HostConfig"]["PortBindings"]),
    )


def read_exit_under_docker(container_id: str) -> Exit | None:
    """Docker reports a death by a signal as 128 plus its number. A container that removes itself leaves no status."""
    with suppress(OSError):
        ended = ask_docker("POST", container_id + "/wait")
        return Exit(ended["StatusCode"]) if ended else None
    return None
