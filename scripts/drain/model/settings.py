"""One environment's settings, as the head of its script gives them. Times are in seconds."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from drain.model.catalog import Catalog
from drain.model.signals import NO_SIGNAL


class Step(NamedTuple):
    number: int
    type: str
    options: dict[str, str]
    # The auto step leaves sqsd and containers to the steps that know them, which it implies.
    is_implied: bool = False

    def option(self, name: str) -> str:
        return self.options.get(name, "")

    @property
    def label(self) -> str:
        return f"Step {self.number} ({self.type})"

    @property
    def key(self) -> str:
        """Two steps that look for the same work have the same key in the state on the instance."""
        names = ("pidFile", "match", "unit", "port", "name", "service", "label")
        sought = "".join(map(self.option, names))
        return self.type if self.type == "nginx" else re.sub(r"(?a)\s", "_", f"{self.type} {sought}")

    @property
    def signal(self) -> str:
        return self.option("signal") or "TERM"

    @property
    def only_waits(self) -> bool:
        return self.signal == NO_SIGNAL

    @property
    def is_optional(self) -> bool:
        return self.is_implied or bool(self.option("optional"))

    @property
    def takes_requests(self) -> bool:
        return self.type in ("nginx", "port", "beanstalkWorker")

    @property
    def guesses(self) -> bool:
        """Nobody has said that what this step finds takes jobs."""
        return self.type == "auto" or self.is_implied

    @property
    def finds_work_itself(self) -> bool:
        """Such a step also decides the order in which its workers are told."""
        return self.type in ("auto", "docker")


class Settings(NamedTuple):
    # This is the module that runs.
    entry: str
    version: str
    checksum: str
    timeout: int
    last_call: int
    after_timeout: int
    heartbeat_interval: int
    spot_slack: int
    result: str
    exit_codes: dict[str, int]
    steps: tuple[Step, ...]
    ignore: list[str]
    after: list[str]
    catalog: Catalog

    @property
    def identity(self) -> str:
        return f"graceful-drain {self.version}, program sha256 {self.checksum}"

    def step(self, number: int) -> Step:
        return self.steps[number - 1]

    def has_step(self, kind: str) -> bool:
        return any(step.type == kind for step in self.steps)


def read_settings(data: dict[str, Any]) -> Settings:
    steps = [Step(number, each["type"], each) for number, each in enumerate(data["steps"], 1)]
    kinds = {step.type for step in steps}
    if "auto" in kinds:
        for kind in ["docker"] if "beanstalkWorker" in kinds else ["beanstalkWorker", "docker"]:
            steps.append(Step(len(steps) + 1, kind, {}, is_implied=True))
    return Settings(**{**data, "steps": tuple(steps), "catalog": Catalog(data["catalog"])})
