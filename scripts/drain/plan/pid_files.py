"""The process that a pid file names."""

from __future__ import annotations

from drain.model.snapshot import PidFile, Process, Topic
from drain.plan.roster import Roster
from drain.plan.tree import Tree


def named_by(roster: Roster, path: str) -> Process | None:
    """Once its process has exited, a file is followed only if it has been written again, since pids are reused.

    A step with no pid file gives an empty path, which names nothing.
    """
    tree = roster.tree
    if path:
        tree.ask(Topic.PID_FILE, path)
    file = tree.snapshot.pid_files.get(path)
    if not file:
        return None
    mark = f"{path.replace('/', '%')[-50:]}.{file.pid}.{file.written:.0f}"
    writer = None if mark in roster.marks else find_writer(tree, file)
    # A user must not choose another user's process for root to signal.
    if writer and file.user in (0, *(each.user for each in tree.family(writer))):
        roster.marks[mark] = writer.id
    return tree.by_id.get(roster.marks.get(mark, ""))


def find_writer(tree: Tree, file: PidFile) -> Process | None:
    """A process in a container writes the pid that it has there, which on the host is a stranger's.

    It is taken for the writer if it started shortly before the file was written, and not long before the host's
    process. A host's process that started well after the file was written has only reused the pid.
    """
    on_host = tree.by_pid.get(file.pid)
    if on_host and on_host.started > file.written + 60:
        on_host = None
    latest = file.written + 3
    earliest = max(file.written - 120, on_host.started - 5 if on_host and on_host.started <= latest else 0)
    inside = [
        each for each in tree.processes if each.pid != file.pid == each.inner_pid and earliest <= each.started <= latest
    ]
    inside = [each for each in inside if each.pid in file.sharers] or inside
    if not inside:
        return on_host
    return inside[0] if len(inside) == 1 else None
