"""Heartbeats have a thread of their own, so that a slow step and a slow endpoint never wait for each other."""

from __future__ import annotations

import time

from drain.aws.autoscaling import NO_ACTION, OK, LifecycleAction, is_worth_retrying
from drain.aws.evidence import sleep_about
from drain.model.log import log

COMPLETION_SECONDS = 15


def keep_beating(action: LifecycleAction, interval: int) -> None:
    """Returns once the lifecycle action has ended."""
    retry = 1
    while True:
        if is_worth_retrying(action.heartbeat) and retry < interval:
            sleep_about(retry)
            retry *= 2
        else:
            sleep_about(interval)
        try:
            action.send_heartbeat()
        except Exception as error:
            action.heartbeat = log.fault(error)
        if action.heartbeat == NO_ACTION:
            return
        if action.heartbeat == OK:
            retry = 1
        else:
            log.once(f"A heartbeat failed ({action.heartbeat}); the drain goes on")


def complete(action: LifecycleAction, result: str) -> bool:
    """When this fails the dispatcher completes the action, so the tries are few."""
    give_up = time.monotonic() + COMPLETION_SECONDS
    answer = action.complete(result)
    for pause in (0.25, 0.5, 1, 2, 4):
        if is_worth_retrying(answer) and time.monotonic() < give_up:
            sleep_about(pause)
            answer = action.complete(result)
    if answer == OK:
        log.report(f"Completed the lifecycle action with {result}")
    elif answer == NO_ACTION:
        log.report("The lifecycle action has already ended")
    else:
        log.report(f"Could not complete the lifecycle action ({answer}), so the dispatcher will")
    return answer == OK
