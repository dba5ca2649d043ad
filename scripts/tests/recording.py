"""Saves a snapshot as JSON, and reads one back. A value that is its field's default is left out."""

import json
import sys
import types


def to_json(value):
    if hasattr(value, "_asdict"):
        usual = value._field_defaults
        return {key: to_json(each) for key, each in value._asdict().items() if key not in usual or each != usual[key]}
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    return [to_json(each) for each in value] if isinstance(value, tuple) else value


def from_json(data):
    from drain.model import snapshot as model

    def build(kind, fields):
        nested = {"files": model.Files, "last_exit": model.Exit}
        values = {key: tuple(each) if isinstance(each, list) else each for key, each in fields.items()}
        return kind(**{key: build(nested[key], each) if key in nested else each for key, each in values.items()})

    def each_value(name, convert):
        return {key: convert(each) for key, each in data.get(name, {}).items()}

    return build(model.Snapshot, data)._replace(
        processes=tuple(build(model.Process, each) for each in data["processes"]),
        containers=tuple(build(model.Container, each) for each in data.get("containers", [])),
        restarting=tuple(build(model.Container, each) for each in data.get("restarting", [])),
        supervised=each_value("supervised", lambda each: build(model.Supervised, each)),
        exits=each_value("exits", lambda each: build(model.Exit, each)),
        pid_files=each_value("pid_files", lambda each: build(model.PidFile, each)),
        units=each_value("units", lambda units: tuple(build(model.Unit, each) for each in units)),
        connections=each_value("connections", lambda found: tuple(build(model.Connection, each) for each in found)),
        listeners=each_value("listeners", lambda each: {int(inode): address for inode, address in each.items()}),
    )


def record():
    """Takes the place of a script's main, and prints its steps with the snapshot that a drain would begin from."""

    def main(data, _):
        from drain.host.clock import Clock
        from drain.host.reader import Reader
        from drain.model.settings import read_settings
        from drain.plan.leaving import Leaving
        from drain.plan.values import Memory, Situation
        from drain.wait.survey import Survey

        settings = read_settings(data)
        plan = Survey(settings, Reader(settings.catalog, Clock())).plan(Memory(), Situation(), Leaving)
        print(json.dumps({"steps": data["steps"], "snapshot": to_json(plan.roster.tree.snapshot)}))

    sys.modules["drain.modes.main"] = types.SimpleNamespace(main=main)
