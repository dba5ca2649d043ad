"""supervisord's XML-RPC interface. Its own client would load plugins, as root, from a user's configuration."""

from __future__ import annotations

import os
import re
from socket import socket as Socket
from typing import Any

from drain.host.beanstalk import SQSD_SETTINGS
from drain.host.clock import Clock
from drain.host.files import read_proc
from drain.host.processes import STARTED, has_exited, read_variables, stat_fields
from drain.host.reader import Reader, subjects
from drain.host.sockets import read_listeners
from drain.host.unix_socket import ask, connect
from drain.model.catalog import Catalog
from drain.model.snapshot import Process, Question, Snapshot, Topic, pid_of


def is_zombie(process_id: str) -> bool:
    """Says whether a process has exited, and its parent has yet to see that."""
    fields = stat_fields(read_proc(f"{pid_of(process_id)}/stat"))
    return bool(fields) and has_exited(fields) and process_id.endswith(":" + fields[STARTED])


def is_still_awake(process_id: str) -> bool:
    """A process acts on STOP only when it next gets a core."""
    return stat_fields(read_proc(f"{pid_of(process_id)}/stat"))[:1] in (["R"], ["D"])


def open_supervisord(supervisor: Process, path: str) -> Socket:
    return connect(f"/proc/{supervisor.pid}/root{path}", supervisor.user)


def call_supervisord(supervisor: Process, socket: str, method: str, *arguments: Any) -> Any:
    """Returns the answer, the text of a fault, or None if there is neither."""
    from xmlrpc import client

    try:
        connection = open_supervisord(supervisor, socket)
        _, reply = ask(connection, "POST", "/RPC2", client.dumps(arguments, "supervisor." + method), "text/xml")
        return client.loads(reply.decode())[0][0]
    except client.Fault as fault:
        return fault.faultString
    except Exception:
        # Any user can take supervisord's name, and answer with anything.
        return None


def read_programs(supervisor: Process) -> dict[int, tuple[str, str]]:
    """It binds to a name that ends in its pid, and then renames that."""
    listeners = read_listeners(supervisor.pid if supervisor.files.network else 0)
    programs = {}
    for inode in supervisor.files.sockets:
        for path in re.findall(r"^(/\S*)\.\d+$", listeners.get(inode, "")):
            socket = re.sub("^/var/run/", "/run/", path)
            answer = call_supervisord(supervisor, socket, "getAllProcessInfo")
            for each in answer if isinstance(answer, list) else []:
                name = f"{each.get('group')}:{each.get('name')}" if isinstance(each, dict) else ""
                if name and name.isprintable() and isinstance(each.get("pid"), int):
                    programs[each["pid"]] = socket, name
    return programs


def with_late_programs(programs: dict[int, tuple[str, str]], children: list[Process]) -> dict[int, tuple[str, str]]:
    """It may have restarted a program just before it was suspended. That one's variables have its name."""
    by_name = {name: (socket, name) for socket, name in programs.values()}
    late = {}
    for child in children:
        pid = child.inner_pid or child.pid
        variables = {} if pid in programs else read_variables(child.pid)
        name = ":".join(variables.get(f"SUPERVISOR_{each}_NAME", "") for each in ("GROUP", "PROCESS"))
        if name in by_name:
            late[pid] = by_name[name]
    return {**programs, **late}


class ProgramsReader(Reader):
    """It also reads what only an instance that stays needs: whether sqsd has settings, and supervisords' programs.

    A supervisord that is suspended keeps those that it last had.
    """

    def __init__(self, catalog: Catalog, clock: Clock) -> None:
        super().__init__(catalog, clock)
        self.programs: dict[str, dict[int, tuple[str, str]]] = {}
        self._children: dict[str, set[str]] = {}

    def answer(self, snapshot: Snapshot, questions: frozenset[Question]) -> Snapshot:
        wanted = subjects(questions, Topic.PROGRAMS)
        for each in snapshot.processes:
            if each.id in wanted:
                children = [child for child in snapshot.processes if child.parent == each.pid]
                ids = {child.id for child in children}
                if each.is_suspended:
                    self.programs[each.id] = with_late_programs(self.programs.get(each.id, {}), children)
                elif ids - self._children.get(each.id, set()):
                    self.programs[each.id], self._children[each.id] = read_programs(each), ids
        snapshot = snapshot._replace(programs=dict(self.programs), has_sqsd_settings=os.path.exists(SQSD_SETTINGS))
        return super().answer(snapshot, questions)
