"""How a process ended, from its title, its exit status, and what its supervisor saw."""

from __future__ import annotations

from typing import Tuple

from drain.model.catalog import Role
from drain.model.signals import signal_name
from drain.model.snapshot import Exit
from drain.plan.roster import Roster
from drain.plan.values import HANDLING_SECONDS, Handler, Member, Part, Reach

# A program exits this soon after its own time limit.
LIMIT_SECONDS = 2.5
CRASHES = ("ILL", "ABRT", "BUS", "KILL", "SEGV")
CLEAN, LOST, LATE, UNVERIFIED = "clean", "lost", "late", "unverified"
# This is the kind of an ending, and what the log says of it.
Ending = Tuple[str, str]


def judge_idle(roster: Roster, worker: Member) -> Ending:
    if roster.program(worker).takes_jobs:
        return CLEAN, "shows that it has no job"
    if worker.is_web or roster.program(worker).is_workload or not roster.step(worker).guesses:
        return CLEAN, "had no request open"
    return UNVERIFIED, "has no handler for TERM, so nothing shows whether it has a job"


def in_doubt(roster: Roster, member: Member) -> str:
    """A worker that a step names, or that the catalog knows, is taken to have had a job."""
    return UNVERIFIED if roster.step(member).guesses and not roster.program(member).is_workload else LOST


def judge(roster: Roster, member: Member, last_seen: float, lacked_memory: bool) -> Ending | None:
    """Returns nothing for a process whose end is its own affair."""
    if lacked_memory and not member.exit and (member.part is Part.WORKER or roster.is_marked(member.id, "fork")):
        return LOST, "vanished as the kernel killed a process for lack of memory"
    if member.part is Part.WORKER:
        return judge_worker(roster, member)
    parent, signal = roster.members.get(member.parent), member.exit.signal if member.exit else ""
    killed = LOST, f"was killed by {signal}"
    if parent and parent.part is not Part.LAUNCHER:
        told = roster.told_at(parent)
        if told is not None and roster.is_marked(member.id, "exposed") and last_seen < told + 1:
            return LOST, f"was killed by {parent.name}"
        return killed if signal in CRASHES and roster.has_status_worth_seeing(member) else None
    # A script that a step has named, and that has run no worker, is a job too.
    is_script = member.reach is not Reach.INCIDENTAL and not roster.leads_to_worker(member)
    if roster.is_marked(member.id, "fork") or not (member.part is Part.JOB or is_script):
        return None
    # PIPE is how the end of a pipeline stops.
    if signal not in ("", "PIPE") and roster.program(member).role is not Role.PAUSE:
        return killed
    return (CLEAN, "ended by itself") if roster.step(member).only_waits else None


def judge_worker(roster: Roster, worker: Member) -> Ending:
    program, status, told = roster.program(worker), worker.exit, roster.told_at(worker)
    took = 0 if told is None else roster.tree.now - told
    how = "exited"
    if status:
        how = f"was killed by {status.signal}" if status.signal else f"exited with {status.code}"
    has_succeeded = status and not status.signal and not status.code
    if roster.situation.last_call:
        return LATE, f"{how} after the deadline"
    at_limit = program.stop_seconds and 0 <= took - program.stop_seconds < LIMIT_SECONDS
    if roster.is_marked(worker.id, "idle") and not at_limit:
        return CLEAN, "had no request open, and stopped"
    if program.idle_title:
        # It exits with 0 also when it has put its jobs back, but only after its own time limit.
        if has_succeeded and took < program.stop_seconds:
            return CLEAN, f"finished, and {how}"
        return LOST, f"{how} before its title showed that it was idle"
    if at_limit:
        return LOST, f"{how} at its own limit of {program.stop_seconds} s, which ends the work that it still has"
    was_told = told is not None or roster.is_marked(worker.id, worker.signal)
    has_handler, has_lingered = worker.handler is not Handler.NONE, took >= HANDLING_SECONDS
    doubt = LOST if status and is_crash(status) else in_doubt(roster, worker)
    # A runtime that ends at once on its signal may have had no handler of the program's.
    is_unclear = doubt == UNVERIFIED and worker.handler is Handler.LIKELY and not has_lingered
    if is_unclear and not has_succeeded:
        return doubt, f"{how} at once, and nothing shows whether it had a job"
    if status and is_clean(status, worker, has_lingered):
        return CLEAN, "finished, and " + how.replace("was killed by", "ended on")
    # One of the user's lines may have stopped a worker that this drain has not told.
    has_stopped = (has_handler or has_lingered) if was_told else roster.tree.settings.has_step("command")
    if not status and has_stopped:
        return CLEAN, "exited, and nobody kept its exit status"
    if not status and program.answers_requests and roster.step(worker).guesses:
        # A job or a deploy may have restarted it while it waited for its turn.
        doubt = UNVERIFIED
    if was_told and not has_handler:
        return doubt, f"had no handler for {worker.signal}, so any job that it had was lost"
    return doubt, f"{how}, and nothing shows that it was idle"


def is_crash(status: Exit) -> bool:
    return (status.signal or signal_name(status.code - 128)) in CRASHES


def is_clean(status: Exit, worker: Member, has_lingered: bool) -> bool:
    """Some handlers end by raising their signal again. A shell or a JVM reports a signal as 128 plus its number."""
    has_handler = worker.handler is not Handler.NONE
    if status.signal:
        return status.signal == worker.signal and (worker.handler is Handler.SURE or (has_handler and has_lingered))
    return status.code == 0 or (has_handler and 128 < status.code < 160 and not is_crash(status))
