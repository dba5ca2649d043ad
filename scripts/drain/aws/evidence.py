"""Nothing is touched without evidence that this instance is going."""

from __future__ import annotations

import random
import time
from datetime import datetime
from typing import Callable, NamedTuple

from drain.aws.autoscaling import NO_ACTION, OK, LifecycleAction
from drain.aws.metadata import GOING_STATES, Metadata

GOING = "going"
NO_WITNESS = "no-witness"
NOT_TERMINATING = "not-terminating"


class Evidence(NamedTuple):
    # This is GOING, or the outcome to leave with.
    fate: str
    reason: str
    # EC2 takes a spot instance at this time, in epoch seconds, whatever the hook does.
    taken_at: float = float("inf")


def sleep_about(seconds: float) -> None:
    """The jitter keeps the instances of one scale-in from calling together."""
    time.sleep(seconds * random.uniform(0.75, 1.25))


def seek(ask: Callable[[], Evidence]) -> Evidence:
    evidence = ask()
    for pause in (0.5, 1.5):
        if evidence.fate == NO_WITNESS:
            sleep_about(pause)
            evidence = ask()
    return evidence


def ask_about_termination(action: LifecycleAction) -> Evidence:
    metadata = Metadata()
    state, action.credentials = metadata.target_state(), metadata.credentials()
    answer = action.send_heartbeat()
    if answer == NO_ACTION:
        return Evidence(NOT_TERMINATING, f"hook {action.hook} holds no lifecycle action for this instance")
    if state in ("Warmed:Running", "Warmed:Hibernated"):
        return Evidence("skipped", f"this instance is bound for {state}, and would come back quiet")
    if answer == OK:
        return Evidence(GOING, "Auto Scaling holds this instance")
    reason = f"Auto Scaling could not be asked ({answer}), and instance metadata says {state or 'nothing'}"
    return Evidence(GOING if state in GOING_STATES else NO_WITNESS, reason)


def ask_about_spot() -> Evidence:
    notice = Metadata().spot_notice()
    if notice is None:
        return Evidence(NO_WITNESS, "instance metadata could not be asked for a spot notice")
    if not notice:
        return Evidence(NOT_TERMINATING, "instance metadata has no spot notice")
    if notice["action"] == "hibernate":
        return Evidence(NOT_TERMINATING, "this spot instance will hibernate, and would come back quiet")
    taken_at = datetime.fromisoformat(notice["time"][:19] + "+00:00").timestamp()
    return Evidence(GOING, f"EC2 takes this spot instance at {notice['time']}", taken_at)
