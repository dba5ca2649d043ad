"""When the wait is over, a deploy or an operator must be able to stop and start things as usual."""

from __future__ import annotations

import glob
import os

from drain.act.journal import Journal
from drain.act.programs import order_runit
from drain.act.undo import Undo
from drain.act.units import DROP_IN, FOLDER, systemctl, write_drop_in
from drain.plan.planner import Plan
from drain.plan.tree import Tree
from drain.plan.units import NO_RESTART


def give_stops_back(journal: Journal, units: set[str]) -> None:
    """Only the restarts stay off."""
    for unit in sorted(units):
        write_drop_in(unit, NO_RESTART)
        journal.guard_start(unit)
    if units:
        systemctl(journal.systemd, "daemon-reload")


def hand_over(journal: Journal, undo: Undo, plan: Plan) -> None:
    with journal.unless_terminating():
        entries = journal.entries()
        units = {each[1] for each in entries if each[0] == "drop_in"}
        give_stops_back(journal, units | {each[2] for each in entries if each[0] == "restart_unit"})
        # A suspended runsv would leave sv waiting. It reads an order to stay down before it restarts anything.
        for kind, root, *others in entries:
            runsv = plan.roster.tree.by_id.get(others[0]) if kind == "restart_runit" else None
            # Down would signal a worker that is still busy. Once would start one that has ended.
            if runsv and runsv.is_suspended and order_runit(runsv, "o" if root in plan.progress.active else "d"):
                undo.wake(runsv.id)


def hand_over_after_a_drain(journal: Journal, plan: Plan | None) -> None:
    """The deploy may stop the units, but must not start them."""
    units = {os.path.basename(os.path.dirname(path))[:-2] for path in glob.glob(f"{FOLDER}/*.d/{DROP_IN}")}
    give_stops_back(
        journal, units | {each.unit for each in (plan.roster.members.values() if plan else []) if each.unit}
    )


def called_supervisords(tree: Tree) -> list[str]:
    """supervisord restarts its programs as soon as it is woken, whatever order is waiting.

    So it sleeps until the deploy calls it, and the deploy then stops those programs while they start.
    """
    return [
        each.id
        for each in tree.running("supervisord")
        if each.is_suspended and tree.connections(each, tree.listeners(each))
    ]
