"""An instance that stays keeps serving, so its front ends and servers are spared."""

from __future__ import annotations

from typing import Collection, Iterable, NamedTuple

from drain.model.catalog import Role
from drain.model.regex import matches
from drain.model.snapshot import Process
from drain.plan.planner import Plan
from drain.plan.roster import Roster, Rules
from drain.plan.steps import find_sqsd, find_upstreams
from drain.plan.telling import has_had_a_stop_signal
from drain.plan.tree import Tree
from drain.plan.units import claim_unit
from drain.plan.values import PROCFILE_TARGET, Action, Member, Part, Reach
from drain.plan.ways import Way, way_back


class Spared(NamedTuple):
    reason: str = ""
    # Nothing shows that it answers the site's requests, so it may be a worker with a port for metrics.
    may_be_a_worker: bool = False


def service_of(tree: Tree, process: Process) -> str:
    """Returns a name that a process's successor will have too, after a restart or a deploy."""
    container = tree.container(process)
    if container:
        return container.service or container.name
    supervised = (tree.snapshot.supervised.get(each.id) for each in tree.lineage(process))
    return next((each.name for each in supervised if each), process.unit)


class Sparing(Rules):
    """A quiet spares the servers. A deploy also spares the workers that could not be brought back.

    If `known_services` is given, an unknown program is taken for a worker only in one of those: a server that has just
    started listens on nothing yet. The script itself has a connection to each supervisord in `own_calls`.
    """

    instance_stays = True

    def __init__(
        self,
        roster: Roster,
        roots: frozenset[str],
        own_calls: Collection[str] = (),
        left_out: frozenset[str] = frozenset(),
        known_services: frozenset[str] | None = None,
    ) -> None:
        super().__init__(roster)
        self._roots = roots
        self._own_calls = own_calls
        self._left_out = left_out
        self._known_services = known_services
        self.spared: dict[str, Spared] = {}
        self.ways: dict[str, Way] = {}

    def spares(self, process: Process) -> bool:
        is_left_out = process.id in self._left_out
        self.spared[process.id] = Spared("it could not be brought back") if is_left_out else self._as_server(process)
        return bool(self.spared[process.id].reason)

    def _as_server(self, process: Process) -> Spared:
        """Gives no reason for a process that may do background work, or lead to some."""
        tree = self.roster.tree
        program, container = tree.program(process), tree.container(process)
        if program.answers_requests:
            return Spared(f"{program.name} answers requests")
        if program.role in (Role.LAUNCHER, Role.SUPERVISOR) or program.starts_nothing:
            below = [(self._as_server(each), tree.program(each).does_no_work) for each in tree.children(process)]
            only_serves = all(each.reason or does_no_work for each, does_no_work in below)
            return next((each for each, _ in below if each.reason and only_serves), Spared())
        if program.role is not Role.RUNTIME:
            return Spared()
        listeners, service = tree.listeners(process), service_of(tree, process)
        text = f"{process.name} listens on {' '.join(listeners)}" if listeners else f"{process.name} runs in {service}"
        ports = {step.option("port") for step in tree.settings.steps}
        is_web = self.roster.parts(tree.settings.steps[0]).is_web(process) if listeners else False
        if is_web or service in ("web", "web.service") or ports.intersection(listeners):
            return Spared(text)
        if self._is_named(process):
            return Spared()
        if container and container.has_ports:
            return Spared(text)
        is_new = self._known_services is not None and service not in self._known_services
        return Spared(text, may_be_a_worker=True) if listeners or is_new else Spared()

    def _is_named(self, process: Process) -> bool:
        """A step that names a worker wins over any guess about it."""
        tree = self.roster.tree
        container, line = tree.container(process), tree.lineage(process)
        # A unit with several programs may have a server among them.
        is_alone = all(len(tree.children(each)) == 1 for each in line[1:])
        for step in tree.settings.steps:
            unit, pattern = step.option("unit"), step.option("match")
            file = tree.snapshot.pid_files.get(step.option("pidFile")) if step.type == "process" else None
            names = {step.option("name"), step.option("service")} if step.type == "docker" else set()
            if (
                (unit and is_alone and process.unit in (unit, unit + ".service"))
                or (pattern and matches(pattern, process.command))
                or (file and any(each.pid == file.pid for each in line))
                or (container and names.intersection([container.name, service_of(tree, process)]))
            ):
                return True
        return False

    def claim_the_rest(self) -> Iterable[Action]:
        """Under `auto`, the Procfile's lines and pm2's applications count as workers, whatever they run."""
        roster, tree = self.roster, self.roster.tree
        for step in (each for each in tree.settings.steps if each.type == "beanstalkWorker"):
            # Beanstalk stops sqsd before a deploy's hooks run. The jobs that it had begun go on, and are waited for.
            is_worker = not step.is_implied or (tree.snapshot.has_sqsd_settings and not tree.ignores("sqsd"))
            if is_worker and not find_sqsd(roster):
                find_upstreams(roster, step)
        for step in (each for each in tree.settings.steps if each.type == "auto"):
            for name in tree.unit(PROCFILE_TARGET).parts:
                if name.endswith(".service") and not tree.ignores(name, name[:-8]):
                    claim_unit(roster, step, tree.unit(name), Reach.SUPERVISED)
            for child in (each for daemon in tree.running("pm2") for each in tree.children(daemon)):
                name = tree.supervised(child).name
                if not name.startswith("pm2-") and not tree.ignores(name):
                    roster.claim(step, child, Reach.SUPERVISED)
        return ()

    def is_journalled(self, process: Process) -> bool:
        """A worker that has been told may outlive its root, as when someone restarts its unit."""
        line = self.roster.tree.lineage(process)
        return any(each.id in self._roots or has_had_a_stop_signal(self.roster, each.id) for each in line)

    def held_back(self, busy: list[Member]) -> set[str]:
        """Every member is known by now, so this also finds their ways back."""
        for member, process in self.roster.live():
            if member.part is Part.WORKER:
                self.ways[member.id] = Way() if self.is_journalled(process) else way_back(self.roster, member)
            elif process.is_suspended:
                # Its callers are in the snapshot only if planning has asked for them.
                self.lets_run(process)
        return set()

    def lets_run(self, launcher: Process) -> bool:
        """supervisord runs once it has no worker to restart, while it is called, and when another child has died."""
        roster, tree = self.roster, self.roster.tree
        if tree.program(launcher).name != "supervisord" or launcher.id not in roster.members:
            return False
        programs = [each for each in roster.children(launcher.id) if not roster.is_marked(each.id, "restarter")]
        has_work = any(not each.has_ended for program in programs for each in roster.family(program))
        callers = len(tree.connections(launcher, tree.listeners(launcher))) - (launcher.id in self._own_calls)
        dead = [each for each, exit in tree.snapshot.exits.items() if exit.parent == launcher.pid]
        # With no connection of ours it could not be told to leave the finished programs stopped.
        is_done = not has_work and (launcher.id in self._own_calls or not launcher.is_suspended)
        return is_done or callers > 0 or any(each not in roster.members for each in dead)


class Resuming(Sparing):
    """A resume spares all that its quiet has not told."""

    def spares(self, process: Process) -> bool:
        return not self.is_journalled(process)


def ways_of(plan: Plan) -> dict[str, Way]:
    return plan.roster.rules.ways if isinstance(plan.roster.rules, Sparing) else {}


def left_running(plan: Plan) -> list[tuple[Process, Spared]]:
    """Returns the topmost of the processes that a step found and that were spared."""
    tree, all_spared = plan.roster.tree, plan.roster.rules.spared if isinstance(plan.roster.rules, Sparing) else {}
    spared = [each for each in tree.processes if all_spared.get(each.id, Spared()).reason]
    return [(each, all_spared[each.id]) for each in spared if tree.parent(each) not in spared]
