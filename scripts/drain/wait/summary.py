"""What a drain has waited for, and what it has left running."""

from __future__ import annotations

import re

from drain.model.log import log
from drain.plan.census import Kind, Service
from drain.plan.leaving import Leaving
from drain.plan.planner import Plan
from drain.plan.values import HANDLING_SECONDS, Part

MOST_NAMES = 10


def services_of(plan: Plan) -> list[Service]:
    return plan.roster.rules.services if isinstance(plan.roster.rules, Leaving) else []


class Summary:
    def __init__(self) -> None:
        # This has the most jobs or requests that each member has shown, by its name and the word for its work.
        self._seen: dict[tuple[str, str], dict[str, int]] = {}
        self._left: set[str] = set()

    def note(self, plan: Plan) -> None:
        roster, tree = plan.roster, plan.roster.tree
        if not self._left:
            system = sorted({each.name for each in services_of(plan) if each.kind is Kind.SYSTEM})
            log.line("The system's services are left alone: " + " ".join(system), width=4000)
        self._left = {"the system's services"}
        for each in services_of(plan):
            if each.kind is not Kind.SYSTEM:
                log.once(f"Service {each.name}: {each.kind.name.lower()}; {each.reason}")
                is_followed = any(one.id in roster.members for one in each.processes)
                # systemd's forks have a name in brackets until they run their program.
                if each.kind is not Kind.SCHEDULER and not is_followed and not each.name.startswith("("):
                    self._left.add(each.name.replace(".service", ""))
        # A worker may have been told in one round, and have ended by the next.
        for member in [*plan.progress.busy, *(each for each in plan.ended if each.part is Part.WORKER)]:
            process, program, told = tree.by_id.get(member.id), roster.program(member), roster.told_at(member)
            name = member.unit[:-8] if member.unit in roster.units and not program.is_workload else member.short_name
            if process and name in ("sh", "bash"):
                name = next((each.name for each in tree.family(process) if each.name not in ("sh", "bash")), name)
            has_lingered = member.part is Part.JOB or (told is not None and tree.now - told >= HANDLING_SECONDS)
            word, count = "job" if program.idle_title else "request", 0
            if process and program.idle_title:
                count = sum(map(int, re.findall(r"\[(\d+) of ", process.command)))
            elif process:
                count = plan.progress.requests(member)
            if count or (has_lingered and not program.idle_title):
                counts = self._seen.setdefault((name, word), {})
                counts[member.id] = max(count, counts.get(member.id, 0))

    def waited(self, seconds: float) -> str:
        names = []
        for (name, word), counts in self._seen.items():
            count = sum(counts.values())
            names.append(f"{name} ({count} {word}{'s' * (count > 1)})" if count else name)
        what = " for " + ", ".join(names[:MOST_NAMES]) if names else ", and saw no work in flight"
        return f"Waited {seconds:.0f} s{what}."

    def left_running(self) -> str:
        return f" Left running: {', '.join(sorted(self._left))}."
