"""When the wait is over, a deploy or an operator must be able to stop and start things as usual."""

from __future__ import annotations

import glob
import os
from contextlib import suppress
from typing import Collection

from drain.act.journal import Journal
from drain.act.processes import ChangeError
from drain.act.programs import order_runit
from drain.act.undo import Undo
from drain.act.units import DROP_IN, FOLDER, systemctl, write_drop_in
from drain.host.processes import is_running
from drain.host.supervisord import is_zombie
from drain.plan.planner import Plan
from drain.plan.tree import Tree
from drain.plan.units import NO_RESTART

DOCKER_UNITS = ("docker.socket", "docker.service")


def give_stops_back(journal: Journal, units: set[str]) -> None:
    """Only the restarts stay off."""
    for unit in sorted(units):
        write_drop_in(unit, NO_RESTART)
        journal.guard_start(unit)
    if units:
        systemctl(journal.systemd, "daemon-reload")


def hand_over(journal: Journal, undo: Undo, tree: Tree, busy: Collection[str]) -> None:
    with journal.unless_terminating():
        entries = journal.entries()
        units = {each[1] for each in entries if each[0] == "drop_in"}
        give_stops_back(journal, units | {each[2] for each in entries if each[0] == "restart_unit"})
        # A suspended runsv would leave sv waiting. It reads an order to stay down before it restarts anything.
        for kind, root, *others in entries:
            runsv = tree.by_id.get(others[0]) if kind == "restart_runit" else None
            # Down would signal a worker that is still busy. Once would start one that has ended.
            if runsv and runsv.is_suspended and order_runit(runsv, "o" if root in busy else "d"):
                undo.wake(runsv.id)
        # supervisord would restart a worker that has outlasted the wait, or that ended while no command was connected
        # to it. So the timer goes on waiting, and wakes it only for a caller.
        must_wait = any(each[0] == "restart_supervisord" and each[1] in busy for each in entries)
        for each in tree.running("supervisord"):
            if each.is_suspended and journal.has("suspend", each.id):
                if (
                    each.id in journal.calls.open
                    or is_running(journal.state.read("deploy-hook"))
                    or not ended_programs(journal, each.id)
                ):
                    wake_supervisord(journal, undo, each.id)
                else:
                    must_wait = True
        if not must_wait:
            journal.state.remove("waiting")


def ended_programs(journal: Journal, supervisor_id: str) -> list[str]:
    """A program whose exit supervisord has seen is stopped already, or has a new process that may have a job."""
    programs = [each for each in journal.entries() if each[0] == "restart_supervisord" and each[2] == supervisor_id]
    return [each[4] for each in programs if is_zombie(each[1])]


def wake_supervisord(journal: Journal, undo: Undo, supervisor_id: str) -> None:
    journal.calls.stop_and_wake(supervisor_id, ended_programs(journal, supervisor_id), undo.wake)


def hand_over_after_a_drain(journal: Journal, plan: Plan | None) -> None:
    """The deploy may stop the workers, but must not start them. Only Docker's own stop keeps a new container back."""
    units = {os.path.basename(os.path.dirname(path))[:-2] for path in glob.glob(f"{FOLDER}/*.d/{DROP_IN}")}
    has_containers = plan is not None and plan.roster.tree.snapshot.has_systemd and journal.has("restart_container")
    for unit in DOCKER_UNITS if has_containers else ():
        journal.guard_start(unit)
    give_stops_back(
        journal, units | {each.unit for each in (plan.roster.members.values() if plan else []) if each.unit}
    )
    if has_containers:
        systemctl(journal.systemd, "daemon-reload")
        for unit in DOCKER_UNITS:
            with suppress(ChangeError):
                systemctl(journal.systemd, "stop", "--", unit)
