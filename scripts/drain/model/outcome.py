"""How a command ends."""

from __future__ import annotations

from typing import NamedTuple

# A failed step comes first, as the likely cause of the others. Work that was lost comes before work that may be.
WORST_FIRST = ("step-failed", "cut-short", "timed-out", "uncovered", "nothing-found", "unverified")


class Outcome(NamedTuple):
    name: str
    detail: str = ""


def worst(problems: list[Outcome]) -> Outcome:
    for name in WORST_FIRST:
        details = [each.detail for each in problems if each.name == name]
        if details:
            return Outcome(name, "; ".join(details))
    return Outcome("drained")
