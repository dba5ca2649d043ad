"""The recorded set-ups, and a plan in a few words."""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from recording import from_json

from drain.model.settings import Settings, read_settings
from drain.model.snapshot import Snapshot
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation, Verb

FOLDER = Path(__file__).parent
VERBS = {
    Verb.PROTECT_UNIT: "protect the unit",
    Verb.PROTECT_CONTAINER: "turn off the restarts of container",
    Verb.READ_OUTPUT: "read the output of",
    Verb.STOP_UNIT: "stop",
}


class Case(NamedTuple):
    name: str
    settings: Settings
    snapshot: Snapshot
    # The application has noted these pids itself.
    workers: list
    bystanders: list


def settings_of(steps, ignore=()):
    catalog = json.loads(Path(os.environ["DRAIN_CATALOG"]).read_text())
    usual = dict.fromkeys(Settings._fields, 0)
    return read_settings({**usual, "steps": steps, "ignore": list(ignore), "catalog": catalog})


@lru_cache(maxsize=None)
def recorded():
    saved = sorted(
        (json.loads(path.read_text()) for path in FOLDER.glob("snapshots/*.json")), key=lambda each: each["name"]
    )
    return [
        Case(each["name"], settings_of(each["steps"]), from_json(each["snapshot"]), each["workers"], each["bystanders"])
        for each in saved
    ]


def first_plan(case):
    return make_plan(case.snapshot, case.settings, Memory(), Situation(), Leaving)


def describe(plan):
    tree = plan.roster.tree

    def name(subject):
        process = tree.by_id.get(subject)
        is_worker = process and process.command.startswith("/usr/bin/python3 -S /srv/app/job-worker.py")
        return "worker" if is_worker else process.name if process else subject

    def verb(action):
        return action.words[0] if action.verb is Verb.TELL else VERBS.get(action.verb, action.verb.name.lower())

    told = {each.subject for each in plan.actions if each.verb is Verb.TELL}
    words = [f"{verb(each)} {name(each.subject)}" for each in plan.actions]
    return ", ".join(words + [f"wait for {name(each.id)}" for each in plan.progress.busy if each.id not in told])
