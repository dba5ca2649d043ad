"""The part that a process plays, and a worker's signal. This is the one answer to "worker or wrapper?"."""

from __future__ import annotations

from typing import Iterator

from drain.model.catalog import Role
from drain.model.settings import Step
from drain.model.signals import NO_SIGNAL, mask_has
from drain.model.snapshot import Process
from drain.plan.shell import Loop
from drain.plan.tree import STARTING_SECONDS, Tree, started_together
from drain.plan.values import HALF_WAY, PROCFILE_TARGET, Handler, Member, Part, Reach

UNCLEAR_SECONDS = 1.5
LONGEST_ROUND_SECONDS = 3600
WEB_PORTS = ("80", "443", "8080")


class Parts:
    def __init__(self, tree: Tree, step: Step, marks: dict[str, str], time_used: float) -> None:
        self.tree = tree
        self.step = step
        self.marks = marks
        self.time_used = time_used

    def part_of(self, process: Process, reach: Reach, leads_to_a_match: bool, is_restart: bool) -> Part:
        tree = self.tree
        program = tree.program(process)
        if self.step.only_waits or program.role is Role.JOB:
            return Part.JOB
        if program.is_workload:
            return Part.WORKER
        if tree.has_inherited_work(process, self.step.finds_work_itself):
            return Part.LAUNCHER
        if (
            leads_to_a_match
            if program.role in (Role.HELPER, Role.HOST, Role.SCHEDULER)
            else self._is_wrapper(process, reach)
        ):
            return Part.LAUNCHER
        handler = self._choose_signal(process, reach)[1]
        if handler is Handler.LIKELY and reach is Reach.UNDER and self._may_be_one_round(process):
            return Part.JOB
        if handler is not Handler.NONE:
            # As they start, shells and runtimes catch signals for themselves, and a wrapper has no program under it
            # yet.
            is_unclear = is_restart and (program.shell or handler is Handler.LIKELY)
            return Part.JOB if is_unclear and tree.age(process) < UNCLEAR_SECONDS else Part.WORKER
        if self.is_behind_front_end() and tree.listeners(process):
            return Part.WORKER
        # A signal would kill it. Under a launcher or in a loop, it is a job that will end by itself. Elsewhere nothing
        # says that it ever will, so it gets the signal that the step asked for.
        parent = tree.parent(process)
        # What `auto` finds as the one program of a shell is as likely to run for ever as it would be by itself.
        is_main = (
            self.step.guesses
            and parent
            and tree.program(parent).role is Role.LAUNCHER
            and started_together(parent, process)
        )
        ends_by_itself = (reach is Reach.UNDER and not is_main) or is_under_a_loop(tree, process)
        return Part.JOB if ends_by_itself or tree.age(process) < STARTING_SECONDS else Part.WORKER

    def _may_be_one_round(self, process: Process) -> bool:
        """ffmpeg and most runtimes catch TERM only to give up. What a loop has started lately may be one job, or a
        worker that it has restarted, so that gets until half-way to end by itself.
        """
        tree, starter = self.tree, starter_of(self.tree, process)
        if not starter or tree.program(starter).role is Role.SUPERVISOR or started_together(starter, process):
            return False
        has_time = self.time_used < HALF_WAY and tree.age(process) < LONGEST_ROUND_SECONDS
        replaces_a_worker = process.id + ".repeated" in self.marks
        return has_time and self.step.guesses and not (replaces_a_worker or tree.listeners(process))

    def as_worker(self, member: Member, process: Process) -> Member:
        """Gives a worker its signal, and says whether it is told only with no request open."""
        tree, step, program = self.tree, self.step, self.tree.program(process)
        # A program that the catalog does not know is a server if it listens.
        is_server = step.finds_work_itself and (
            program.role is Role.SERVER if program.is_workload else bool(tree.listeners(process))
        )
        if program.is_workload and (step.signal == "TERM" or program.idle_title):
            signal, handler = program.signal, Handler.SURE
            if signal == NO_SIGNAL and program.role is Role.SERVER and not step.finds_work_itself:
                # Such a server has no safe signal. A step that names it still stops it.
                signal, is_server = "TERM", True
        else:
            signal, handler = self._choose_signal(process, member.reach)
            if handler is Handler.NONE and (is_server or step.guesses):
                # It would die of any signal, or ignore it as the first process of a container.
                signal = NO_SIGNAL
        listens = is_server or (step.finds_work_itself and program.role is Role.FRONT_END)
        return member._replace(
            signal=signal,
            handler=handler,
            is_server=is_server,
            is_web=is_server and self.is_web(process),
            addresses=tuple(tree.listeners(process)) if listens else (),
        )

    def is_web(self, process: Process) -> bool:
        """An unknown program that listens may be a queue worker with a port for metrics, unless requests lead to it."""
        tree = self.tree
        if tree.program(process).is_workload or process.unit == "web.service":
            return True
        # Another line of the Procfile has such a port for its health check.
        ports = () if process.unit in tree.unit(PROCFILE_TARGET).parts else WEB_PORTS
        return bool({*ports, *tree.upstreams()}.intersection(tree.listeners(process)))

    def is_behind_front_end(self) -> bool:
        earlier = self.tree.settings.steps[: self.step.number - 1]
        return self.step.finds_work_itself or any(each.takes_requests for each in earlier)

    def leads_to_work(self, process: Process) -> bool:
        return self.tree.leads_to_work(process, self.step.finds_work_itself)

    def would_take_a_signal(self, process: Process) -> bool:
        program = self.tree.program(process)
        if program.role is Role.LAUNCHER and not program.shell:
            return False
        return program.restarts_work or self._choose_signal(process, Reach.UNDER)[1] is not Handler.NONE

    def _is_wrapper(self, process: Process, reach: Reach) -> bool:
        """A wrapper is a program that cannot be trusted to pass its signal on to the worker under it."""
        tree = self.tree
        program = tree.program(process)
        if program.restarts_work or (program.role is Role.LAUNCHER and not program.shell):
            return True
        signal, handler = self._choose_signal(process, reach)
        if handler is Handler.NONE:
            return program.shell or any(not tree.program(each).does_no_work for each in tree.children(process))
        if talks_to_a_queue(tree, process):
            return False
        programs = list(programs_of(tree, process))
        if program.shell:
            return self._is_wrapping_shell(process, programs, signal)
        programs = [each for each in programs if started_together(process, each) and self._has_worker(each, signal)]
        if handler is Handler.LIKELY or process.pid in tree.first_in_container:
            # It may die of the signal, or end the container by its exit.
            return bool(programs)
        # A program that has asked for the signal knows best what to pass on, but a wrapper would die of that.
        return any(tree.program(each).is_workload or self._is_wrapper(each, Reach.UNDER) for each in programs)

    def _is_wrapping_shell(self, shell: Process, programs: list[Process], signal: str) -> bool:
        """A trap runs only after the program in the foreground has ended, and at once beside one in the background."""
        tree = self.tree
        script = tree.script(shell)
        background = [each for each in programs if runs_in_background(tree, each)]
        if background and script.sent:
            # A trap may turn the signal into the one that its program needs. One beside a loop also ends that loop.
            is_safe = script.loop and all(tree.handles(each, signal) for each in background)
            return not (is_safe or script.sent - {signal, "KILL", "0"})
        return any(
            started_together(shell, each) and self._has_worker(each, signal, bool(script.loop or not shell.script))
            for each in programs
        )

    def _has_worker(self, process: Process, signal: str, is_job_likely: bool = False) -> bool:
        tree = self.tree
        for each in tree.family(process):
            program, handler = tree.program(each), tree.handler(each, signal)
            if program.does_no_work or (program.role is Role.LAUNCHER and not program.shell):
                continue
            is_sure = Handler.SURE in (handler, tree.handler(each, "TERM"))
            if program.is_workload or (
                handler is not Handler.NONE and (is_sure or (each.files.sockets and not is_job_likely))
            ):
                return True
        return False

    def _choose_signal(self, process: Process, reach: Reach) -> tuple[str, Handler]:
        """TERM is every step's default, so it gives way to the signal that a plain stop of this program would send."""
        tree, asked = self.tree, self.step.signal
        handler = tree.handler(process, asked)
        if asked == "TERM" and not (
            self.step.type == "process" and reach is Reach.NAMED and handler is not Handler.NONE
        ):
            signal, is_built_in = self._stop_signal(process)
            # A supervisor's built-in signal may be one that the program never asked for, as INT is for Python.
            if tree.handles(process, signal) and not (is_built_in and handler is Handler.SURE):
                return signal, tree.handler(process, signal)
        return asked, handler

    def _stop_signal(self, process: Process) -> tuple[str, bool]:
        """Returns the signal of the nearest supervisor, container or unit, and whether nobody has chosen it."""
        tree = self.tree
        for each in tree.lineage(process):
            parent = tree.parent(each)
            if each.pid in tree.first_in_container:
                return tree.first_in_container[each.pid].stop_signal, False
            if parent and tree.program(parent).role is Role.SUPERVISOR:
                chosen = tree.supervised(each).stop_signal
                return chosen or tree.program(parent).signal or "TERM", not chosen
        unit = tree.unit_of(process)
        # A drop-in of ours hides the unit's own signal, so that is marked beforehand.
        return (self.marks.get(unit + ".signal") or tree.unit(unit).stop_signal) if unit else "TERM", False


def programs_of(tree: Tree, process: Process) -> Iterator[Process]:
    """Yields the other programs that a process runs: neither its pool, nor helpers, nor what a shell left beside it."""
    is_shell = tree.program(process).shell
    for child in tree.children(process):
        program = tree.program(child)
        if child.is_fork or child.command == process.command or program.name == "pool-member":
            if is_shell:
                yield from programs_of(tree, child)
        elif program.does_no_work and not (program.starts_nothing and tree.children(child)):
            continue
        elif is_shell or not was_put_in_background(tree, child, process):
            yield child


def talks_to_a_queue(tree: Tree, process: Process) -> bool:
    """What runs under such a process is its own business. Node also has a socket for each stream of its children."""
    streams = {each for child in tree.children(process) for each in (child.files.input, *child.files.outputs)}
    return len(process.files.sockets) > sum(each.startswith("socket:") for each in streams - set(process.files.outputs))


def starter_of(tree: Tree, process: Process) -> Process | None:
    """Returns the nearest ancestor that may have run other programs before this one."""
    for above in tree.lineage(process)[1:]:
        if tree.program(above).role is not Role.LAUNCHER or tree.script(above).loop is not Loop.NONE:
            return above
    return None


def is_under_a_loop(tree: Tree, process: Process) -> bool:
    starter = starter_of(tree, process)
    return starter is not None and tree.program(starter).role in (Role.LAUNCHER, Role.RUNNER)


def runs_in_background(tree: Tree, process: Process) -> bool:
    """Node resets ignored signals as it starts, so only its input shows that a shell put it in the background."""
    parent = tree.parent(process)
    if parent and tree.script(parent).has_background:
        return process.files.input == "/dev/null" or ignores_keyboard(tree, process)
    return False


def ignores_keyboard(tree: Tree, process: Process) -> bool:
    """A background program starts with INT and QUIT ignored.

    Most workers take INT back, and bash always ignores QUIT.
    """
    return mask_has(process.ignored, "INT" if tree.program(process).shell else "QUIT")


def was_put_in_background(tree: Tree, child: Process, parent: Process) -> bool:
    return ignores_keyboard(tree, child) and not mask_has(parent.ignored | parent.caught, "QUIT")


def was_started_beside(tree: Tree, child: Process, worker: Process, stays_up: bool, is_covered: bool) -> bool:
    """After `other & exec program`, the program has a child that it knows nothing of, and will pass no signal to."""
    program, own = tree.program(worker), tree.program(child)
    if program.shell or (tree.is_own_fork(child) and (program.takes_jobs or not own.takes_jobs)):
        return False
    # A server may also have forked it, as puma does Solid Queue.
    if own.takes_jobs and own != program:
        return True
    # A container's first process may need a server to the end, and a program such as Passenger would start it again.
    may_be_needed = stays_up or worker.pid in tree.first_in_container
    if not own.takes_jobs and (own.role is Role.HOST or (may_be_needed and tree.listeners(child))):
        return False
    if child.is_fork:
        return True
    if not (program.answers_requests and is_covered):
        return started_together(worker, child) and was_put_in_background(tree, child, worker)
    # A server may catch QUIT. But a background program has no input, and a pool's master runs nothing for a request.
    if not child.files.input.startswith("/dev/"):
        return False
    if ignores_keyboard(tree, child) and not ignores_keyboard(tree, worker):
        return True
    is_master = any(map(tree.is_own_fork, tree.children(worker)))
    is_apart = child.files.program != worker.files.program or child.session != worker.session
    return is_apart and (is_master or started_together(worker, child))
