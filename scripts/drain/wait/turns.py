"""Commands for one hook take turns.

The lock is a queue, held by the first that still runs, so a kill leaves no lock.
"""

from __future__ import annotations

from drain.act.state import State
from drain.host.processes import is_running
from drain.host.watch import await_change
from drain.model.log import log
from drain.model.snapshot import pid_of


def await_turn(state: State, seconds: float) -> bool:
    state.append("queue", state.own_id)
    for other in state.lines("queue"):
        if other == state.own_id:
            break
        if is_running(other):
            log.progress(f"Joining the drain that pid {pid_of(other)} runs")
            await_change([other], seconds, lambda: False)
            if is_running(other):
                return False
    return True
