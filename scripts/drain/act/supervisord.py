"""supervisord restarts a program as soon as it sees its exit, so it is suspended while a told worker has a job.

On waking it reads the connections that it has already accepted before it restarts anything. So orders that wait on
such a connection leave the program stopped, which is a state that supervisord keeps by itself.
"""

from __future__ import annotations

from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import Callable

from drain.host.supervisord import open_supervisord
from drain.model.snapshot import Process


class Calls:
    """The connections that this command keeps open, by the id of their supervisord."""

    def __init__(self) -> None:
        self.open: dict[str, HTTPConnection] = {}

    def prepare(self, supervisor: Process, socket: str) -> None:
        if supervisor.id not in self.open:
            with suppress(OSError, HTTPException):
                http = HTTPConnection("localhost")
                http.sock = open_supervisord(supervisor, socket)
                send_orders(http, [])
                http.getresponse().read()
                self.open[supervisor.id] = http

    def stop_and_wake(self, supervisor_id: str, ended: list[str], wake: Callable[[str], None]) -> None:
        http = self.open.pop(supervisor_id, None)
        with suppress(OSError, HTTPException):
            if http:
                send_orders(http, ended)
        wake(supervisor_id)
        if http:
            with suppress(OSError, HTTPException):
                http.getresponse().read()
            http.close()


def send_orders(http: HTTPConnection, names: list[str]) -> None:
    """It may have seen the exit by then, and refuses to stop what has exited. So the program is started, and is killed
    in the same call, before it can run.
    """
    from xmlrpc import client

    orders = [
        {"methodName": f"supervisor.{verb}Process", "params": [name, argument]}
        for name in names
        for verb, argument in (("start", False), ("signal", "KILL"), ("stop", False))
    ]
    http.request("POST", "/RPC2", client.dumps((orders,), "system.multicall").encode(), {"Content-Type": "text/xml"})
