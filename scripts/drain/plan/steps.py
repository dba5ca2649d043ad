"""The types of step. Each finds its work, and says what else it waits for."""

from __future__ import annotations

import re
from typing import Iterator

from drain.model.regex import compiled
from drain.model.settings import Step
from drain.model.snapshot import Container, Process
from drain.plan.pid_files import named_by
from drain.plan.roster import Roster
from drain.plan.units import claim_unit
from drain.plan.values import Reach

SQSD_PID_FILE = "/var/run/aws-sqsd/default.pid"
NO_SQSD = "found no sqsd; on a web server use the nginx step"
SQSD_UNITS = ("sqsd.service", "aws-sqsd.service")


class StepType:
    # A worker that several steps find belongs to the one with the lowest rank, and then to the first.
    rank = 1
    # Application servers kill their own requests soon after TERM, so such a step waits for those that take requests.
    follows_requests = False
    # The step may have missed some work until this daemon has answered.
    source = ""

    def __init__(self, roster: Roster, step: Step) -> None:
        self.roster = roster
        self.tree = roster.tree
        self.step = step

    def sought(self) -> str:
        return "work"

    def find(self) -> None:
        """Claims the step's work."""

    def waits_for(self) -> str:
        """Says what holds the instance, apart from the step's processes."""
        fault = self.tree.snapshot.faults.get(self.source)
        return "" if fault is None else f"{self.source} to answer ({fault})"

    def mistakes(self) -> Iterator[str]:
        """Yields what makes the step fail."""
        yield from ()

    def remarks(self) -> Iterator[str]:
        """Yields what the log and a probe should add."""
        yield from ()

    def note_found(self, what: str) -> None:
        self.roster.found.setdefault(self.step.number, what)


def open_on(address: str, count: int) -> str:
    return f"{count} open on {'port ' * address.isdigit()}{address}" if count else ""


class NginxStep(StepType):
    rank = 0

    def sought(self) -> str:
        path = self.step.option("pidFile")
        return "nginx master process" + (path and f" named by {path}")

    def find(self) -> None:
        path = self.step.option("pidFile")
        named = named_by(self.roster, path)
        for each in self.tree.running("nginx"):
            if each is named or (not path and self.tree.is_main(each)):
                self.roster.claim(self.step, each)


class SidekiqStep(StepType):
    rank = 0

    def sought(self) -> str:
        return "Sidekiq process"

    def find(self) -> None:
        for each in filter(self.tree.is_main, self.tree.running("sidekiq")):
            self.roster.claim(self.step, each)


class ProcessStep(StepType):
    follows_requests = True

    def sought(self) -> str:
        path = self.step.option("pidFile")
        return f"running process named by {path}" if path else f"process that matches {self.step.option('match')}"

    def find(self) -> None:
        """A launcher often matches through its program's name, so the plan goes down from the topmost match."""
        roster, found = self.roster, self.roster.matches(self.step)
        process = named_by(roster, self.step.option("pidFile"))
        if process:
            roster.claim(self.step, process)
        named = {each for each in found if found[each] is Reach.NAMED}
        for each in self.tree.processes:
            is_topmost = each.id in named and not any(above.id in named for above in self.tree.lineage(each)[1:])
            if is_topmost and self.tree.program(each).name != "stale-copy":
                roster.claim(self.step, each)

    def mistakes(self) -> Iterator[str]:
        if compiled(self.step.option("match")) is None:
            yield f"match is not an extended regular expression: {self.step.option('match')}"


class SystemdStep(StepType):
    source = "systemd"
    follows_requests = True

    def sought(self) -> str:
        return f"active unit {self.step.option('unit')}"

    def find(self) -> None:
        """A template stands for all of its instances."""
        name = re.sub(r"@(\.service)?$", "@*", self.step.option("unit"))
        kinds = "service" if re.search(r"[*?[]", name) else "service|socket|target|timer|path|mount|slice|scope"
        for unit in self.tree.units(name if re.search(rf"\.({kinds})$", name) else name + ".service"):
            claim_unit(self.roster, self.step, unit, Reach.NAMED)

    def mistakes(self) -> Iterator[str]:
        for name, claim in self.roster.units.items():
            if claim.step == self.step.number and not name.endswith(".service"):
                yield f"{name} is not a service; list a step for each service in it"


class DockerStep(StepType):
    source = "Docker"

    def sought(self) -> str:
        return "running container" + "".join(f" with {key} {value}" for key, value in self._filters().items())

    def find(self) -> None:
        """A step that names no container leaves helpers such as Redis running."""
        reach = Reach.NAMED if self._filters() else Reach.SUPERVISED
        for container in self._containers():
            process = self.tree.by_pid[container.pid]
            is_managed = container.orchestrator or (self.step.is_implied and self.tree.is_in_ci_job(process))
            if not is_managed and self.roster.place(self.step, process, reach):
                self.note_found(f"container {container.name}")

    def remarks(self) -> Iterator[str]:
        for each in self._containers():
            if each.orchestrator:
                yield f"left container {each.name} alone, since {each.orchestrator} drains it"

    def _filters(self) -> dict[str, str]:
        return {key: self.step.option(key) for key in ("name", "service", "label") if self.step.option(key)}

    def _containers(self) -> Iterator[Container]:
        for each in sorted(self.tree.snapshot.containers):
            labels = [*each.labels, *map("=".join, each.labels.items())]
            own = {"name": [each.name], "service": [each.service], "label": labels}
            if all(value in own[key] for key, value in self._filters().items()):
                yield each


class PortStep(StepType):
    def sought(self) -> str:
        return f"server on port {self.step.option('port')}"

    def find(self) -> None:
        port = self.step.option("port")
        if self.step.number not in self.roster.found and self.tree.is_served(port):
            self.note_found(f"a server on port {port}, with {len(self.tree.connections_on(port))} open")

    def waits_for(self) -> str:
        port = self.step.option("port")
        return open_on(port, len(self.tree.connections_on(port)))


class CommandStep(StepType):
    def find(self) -> None:
        self.note_found("lines to run, which a probe does not try")


class BeanstalkWorkerStep(NginxStep):
    """A job whose caller has left shows only in the application, behind nginx."""

    def find(self) -> None:
        roster, sqsd = self.roster, find_sqsd(self.roster)
        if self.step.is_implied and self.tree.ignores("sqsd"):
            return
        roster.sqsd = sqsd.id if sqsd else roster.sqsd
        if not roster.rules.instance_stays and (roster.sqsd or not self.step.is_implied):
            super().find()
            find_upstreams(roster, self.step)

    def waits_for(self) -> str:
        if not self.roster.upstreams:
            return ""
        # The server on port 80 is suspended once it is idle, and what arrives after that never begins.
        is_closed = any(each.is_suspended for each in self.tree.listening_on("80"))
        networks = {"", *(each.files.network for each in self.tree.processes if each.files.sockets)}
        counts = {
            address: sum(
                each.may_be_request for network in networks for each in self.tree.connections_on(address, network)
            )
            for address in self.roster.upstreams
        }
        return "" if is_closed else next(filter(None, map(open_on, counts, counts.values())), "")


class AutoStep(StepType):
    """It drains the catalog's programs that no other step has claimed. The instance's rules add the unknown ones."""

    rank = 2
    source = "systemd"

    def find(self) -> None:
        roster, tree = self.roster, self.tree
        for step in tree.settings.steps:
            if step.is_implied and step.number in roster.found:
                self.note_found(roster.found[step.number])
        if roster.sqsd:
            self.note_found("sqsd")
        # The oldest comes first, so that a pool's master has claimed its forks before they are looked at.
        for each in tree.processes:
            is_known = tree.program(each).is_work and tree.is_main(each)
            if is_known and not (tree.is_managed(each) or roster.is_marked(each.id, "fork")):
                roster.claim(self.step, each, Reach.SUPERVISED)


STEP_TYPES: dict[str, type[StepType]] = {
    "auto": AutoStep,
    "nginx": NginxStep,
    "sidekiq": SidekiqStep,
    "process": ProcessStep,
    "systemd": SystemdStep,
    "docker": DockerStep,
    "port": PortStep,
    "beanstalkWorker": BeanstalkWorkerStep,
    "command": CommandStep,
    # A resume only finishes the drain of what its quiet has told.
    "resume": StepType,
}


def find_sqsd(roster: Roster) -> Process | None:
    tree = roster.tree
    in_unit = (each for name in SQSD_UNITS for each in tree.tops_of(name))
    found = tree.by_id.get(roster.sqsd) or named_by(roster, SQSD_PID_FILE) or next(in_unit, None)
    return found if found and not tree.is_off_limits(found) else None


def find_upstreams(roster: Roster, step: Step) -> None:
    port = step.option("port")
    # With no nginx, whatever else serves sqsd is still waited for.
    direct = ["80"] if roster.sqsd and step.number not in roster.found else []
    found = [port] if port else roster.tree.upstreams()
    roster.upstreams = tuple(sorted({*roster.upstreams, *found, *direct}))
