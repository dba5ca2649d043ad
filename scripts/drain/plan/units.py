"""A step that owns a unit drains the processes in it, and stops the unit only when they have finished."""

from __future__ import annotations

from typing import Iterator

from drain.model.settings import Step
from drain.model.snapshot import Topic, Unit
from drain.plan.roster import Roster
from drain.plan.values import FAILED, Action, Part, Reach, UnitClaim, Verb

NO_RESTART = ("Restart=no", "RestartForceExitStatus=")
# A timeout of 0 means none, also to old versions of systemd.
NO_TIME_LIMIT = ("TimeoutStopSec=0", "SendSIGHUP=no")
# With these, systemd does not kill what is left when the main process exits. ExecStop would run at that exit too, and
# signal the others a second time.
NO_KILL = ("KillMode=process", "WatchdogSignal=SIGCONT", "RuntimeMaxSec=infinity", "ExecStop=")


def claim_unit(roster: Roster, step: Step, unit: Unit, reach: Reach, runs_its_stop: bool = False) -> None:
    tree, parts = roster.tree, roster.parts(step)
    main, is_new = tree.by_pid.get(unit.main_pid), unit.name not in roster.units
    tops = tree.tops_of(unit.name)
    if is_new:
        if not unit.is_running or (main and not roster.may_touch(main)):
            return
        if reach is not Reach.NAMED and not any(map(parts.leads_to_work, [main] if main else tops)):
            return
        takes_a_signal = any(parts.would_take_a_signal(each) for top in tops for each in tree.family(top))
        stops_itself = reach is Reach.NAMED and unit.has_stop_command and not takes_a_signal
        runs_its_stop &= unit.has_stop_command and not (unit.stop_kills and takes_a_signal)
        runs_its_stop &= not any(each.id in roster.members for each in tops)
        roster.units[unit.name] = UnitClaim(step.number, main.id if main else "", stops_itself, runs_its_stop)
    roster.found.setdefault(step.number, f"{unit.name}, which is {unit.state}")
    claim = roster.units[unit.name]
    is_stopping = claim.stops_itself or (unit.name, Verb.STOP_UNIT) in roster.times
    for top in tops if claim.step == step.number else []:
        if (top is not main and tree.program(top).does_no_work) or not roster.may_touch(top):
            continue
        # A daemon that was there from the start is a worker of its own, as in `celery multi`. One that appears later
        # was left behind by a worker. A oneshot unit runs a job that ends by itself.
        if is_stopping or not (top is main or is_new):
            roster.follow_job(step, top)
        elif top is main or top.id not in roster.members or roster.members[top.id].part is not Part.JOB:
            is_main = top is main and unit.type != "oneshot"
            roster.place(step, top, reach if is_main or (step.guesses and not main) else Reach.UNDER)


def protect_unit(roster: Roster, step: int, name: str) -> Iterator[Action]:
    """Takes away whatever could restart or kill the work in a unit."""
    if name == roster.tree.own_unit:
        return
    unit, claim = roster.tree.unit(name), roster.units.get(name)
    if name in roster.tree.snapshot.units:
        roster.mark(name, "signal", unit.stop_signal)
    settings = [*NO_RESTART, *NO_TIME_LIMIT]
    if claim and claim.stops_itself:
        settings += ["KillMode=none"] if claim.main else []
    elif claim and claim.runs_its_stop:
        # After ExecStop, systemd signals all that is left. A worker's children would drop their work.
        main = roster.members.get(claim.main)
        settings += ["KillMode=process"] if main and main.part is Part.WORKER else []
    else:
        # While the unit stays active, no socket or timer can start it again, and its exit status can still be read.
        settings += [*NO_KILL, "RemainAfterExit=yes"] if claim else NO_KILL
        # When a unit that it is bound to ends, systemd stops this one too, and that must not be a second signal.
        settings += ["KillSignal=SIGCONT"] if unit.is_bound else []
    yield Action(Verb.PROTECT_UNIT, step, name, tuple(settings))


def finish_units(roster: Roster, is_all_idle: bool) -> tuple[list[Action], dict[int, str]]:
    """Returns the units to stop, and for each step the unit that it still waits for.

    A stop spreads to the units that need this one, so it waits until no process of any step is busy. On an instance
    that stays it could spread to a server, so there the unit is left active.
    """
    tree, actions, waiting = roster.tree, [], {}
    may_stop = is_all_idle and not roster.situation.last_call and not roster.rules.instance_stays
    for name, claim in sorted(roster.units.items()):
        if not name.endswith(".service") or claim.step not in roster.turns or (name, FAILED) in roster.times:
            continue
        unit = tree.unit(name)
        if (name, Verb.STOP_UNIT) in roster.times:
            tree.ask(Topic.CHANGING_UNIT, name)
            if unit.is_running:
                waiting[claim.step] = f"{name} to stop"
        elif claim.stops_itself or (may_stop and unit.main_pid not in tree.by_pid):
            # A main process that is left is idle, or a supervisor that must not be woken. The unit's sockets and timers
            # stop with it, or they would start it again.
            actions.append(Action(Verb.STOP_UNIT, claim.step, name, unit.triggers))
    for member in roster.members.values():
        if member.has_ended and (member.unit, Verb.PROTECT_UNIT) in roster.times:
            unit = tree.unit(member.unit)
            if unit.state == "deactivating" and not unit.main_pid:
                tree.ask(Topic.CHANGING_UNIT, unit.name)
                waiting.setdefault(member.step, f"the ExecStopPost of {unit.name}")
    return actions, waiting
