"""Heartbeats have a thread of their own, so that a slow step and a slow endpoint never wait for each other."""

from __future__ import annotations

import threading
import time

from drain.aws.autoscaling import Answer, LifecycleAction, Reply
from drain.aws.evidence import sleep_about
from drain.model.log import log

COMPLETION_SECONDS = 15


def start_heartbeats(action: LifecycleAction, interval: int, first: Reply) -> threading.Event:
    """Returns an event that is set once the lifecycle action has ended."""
    ended = threading.Event()

    def keep_beating() -> None:
        reply, retry = first, 1
        while True:
            if reply.answer is Answer.FAILED and retry < interval:
                sleep_about(retry)
                retry *= 2
            else:
                sleep_about(interval)
            try:
                reply = action.send_heartbeat()
            except Exception as error:
                reply = Reply(Answer.FAILED, log.fault(error))
            if reply.answer is Answer.NO_ACTION:
                ended.set()
                return
            if reply.answer is Answer.OK:
                retry = 1
            else:
                log.once(f"A heartbeat failed ({reply.reason}); the drain goes on")

    threading.Thread(target=keep_beating, daemon=True).start()
    return ended


def complete(action: LifecycleAction, result: str) -> bool:
    """When this fails the dispatcher completes the action, so the tries are few."""
    give_up = time.monotonic() + COMPLETION_SECONDS
    reply = action.complete(result)
    for pause in (0.25, 0.5, 1, 2, 4):
        if reply.answer is Answer.FAILED and time.monotonic() < give_up:
            sleep_about(pause)
            reply = action.complete(result)
    if reply.answer is Answer.OK:
        log.report(f"Completed the lifecycle action with {result}")
    elif reply.answer is Answer.NO_ACTION:
        log.report("The lifecycle action has already ended")
    else:
        log.report(f"Could not complete the lifecycle action ({reply.reason}), so the dispatcher will")
    return reply.answer is Answer.OK
