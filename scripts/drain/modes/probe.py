"""A probe makes the plan that a drain would, and prints it. It signals nothing, writes nothing, and runs no line.

Each line has a severity (ok, warn or fail) or a kind (work or service), a subject and a text.
"""

from __future__ import annotations

import re
from typing import Iterator

from drain.act.lines import find_user
from drain.aws.autoscaling import DENIED, LifecycleAction, is_worth_retrying
from drain.aws.metadata import Metadata
from drain.host.clock import Clock
from drain.host.reader import Reader
from drain.model.catalog import Role
from drain.model.log import log
from drain.model.outcome import Outcome
from drain.model.settings import Settings, Step
from drain.model.signals import NO_SIGNAL
from drain.model.snapshot import Process, pid_of
from drain.plan.census import Kind
from drain.plan.leaving import Leaving
from drain.plan.planner import Plan
from drain.plan.roster import Roster
from drain.plan.steps import NO_SQSD
from drain.plan.values import Handler, Member, Memory, Part, Reach, Situation
from drain.wait.summary import services_of
from drain.wait.survey import Survey

PROBE_SECONDS = 30


def probe(settings: Settings, action: LifecycleAction) -> Outcome:
    clock = Clock()
    clock.deadline = int(clock.now()) + PROBE_SECONDS
    plan = Survey(settings, Reader(settings.catalog, clock)).plan(Memory(), Situation(), Leaving)
    lines = [f"ok script: {settings.identity}", *about_aws(action), *about_plan(plan), *about_services(plan)]
    for line in lines:
        log.line(f"probe {line}")
    return Outcome("probe-failed" if any(line.startswith("fail") for line in lines) else "probe-passed")


def about_aws(action: LifecycleAction) -> Iterator[str]:
    metadata = Metadata()
    state, answer = metadata.target_state(), action.send_heartbeat()
    if state:
        yield f"ok metadata: the target lifecycle state is {state}"
    elif metadata.token:
        yield "warn metadata: it gives no target lifecycle state, so a drain depends on reaching Auto Scaling"
    else:
        yield "fail metadata: IMDSv2 does not answer; enable the instance's metadata endpoint"
    severity = "warn" if state else "fail"
    if answer.startswith(DENIED):
        yield f"{severity} autoscaling: a heartbeat was denied; attach the instance policy to the instance's role"
    elif is_worth_retrying(answer):
        cure = f"check the instance's role, and its route to {action.endpoint}"
        yield f"{severity} autoscaling: a heartbeat failed ({answer}); {cure}"
    else:
        yield "ok autoscaling: this instance may send heartbeats"


def about_plan(plan: Plan) -> Iterator[str]:
    roster = plan.roster
    for each in plan.steps:
        step, found = each.step, roster.found.get(each.step.number)
        if found:
            yield f"ok {step.type}: found {found}"
        elif not step.is_optional:
            yield f"fail {step.type}: found no {each.sought()}; correct the step, or mark it optional"
        elif not step.is_implied:
            yield f"ok {step.type}: found no {each.sought()}, and the step is optional"
        if step.option("user") and not find_user(step.option("user")):
            yield f"fail {step.type}: there is no user {step.option('user')}; correct the step's user"
        yield from (f"ok {step.type}: {remark}" for remark in each.remarks())
        if step.type == "beanstalkWorker":
            yield from about_sqsd(roster, step)
        yield from (f"fail {step.type}: {mistake}" for mistake in each.mistakes())
    for member, process in sorted(roster.live(), key=lambda pair: pair[0].order()):
        is_on_top = all(each.part is Part.LAUNCHER for each in roster.above(member)[:1])
        if member.part is Part.WORKER:
            yield from about_worker(plan, member, process)
        elif member.part is Part.JOB and is_on_top and roster.program(member).role is not Role.PAUSE:
            yield from about_job(plan, member, process)
    for name, _, step_type in plan.uncovered:
        yield f"work {name}: uncovered; add {step_type}; or ignore ^{name}$"
        yield f"fail uncovered: no step covers {name}, so a drain would end as uncovered"
    for source, fault in roster.tree.snapshot.faults.items():
        yield f"fail script: could not read {source}: {fault}"


def about_sqsd(roster: Roster, step: Step) -> Iterator[str]:
    if roster.sqsd:
        yield f"ok {step.type}: found sqsd, pid {pid_of(roster.sqsd)}"
    elif not step.is_optional:
        yield f"fail {step.type}: {NO_SQSD}"
    served = [each for each in roster.upstreams if roster.tree.is_served(each)]
    if served:
        yield f"ok {step.type}: found the application on {served[0]}"
    elif step.number in roster.found:
        yield f"warn {step.type}: found no application, so a job whose caller has left is not waited for; set port"


def about_services(plan: Plan) -> Iterator[str]:
    for name, kind, reason, (top, *_), _ in sorted(services_of(plan), key=lambda each: each.kind is Kind.SYSTEM):
        text = f"{kind.name.lower()}; {reason}; pid {top.pid}"
        if kind is Kind.UNKNOWN:
            # A program and its script are enough to know it by, and its other arguments may hold secrets.
            program, *arguments = top.command.split()[:4] or [""]
            words = [program, *(each for each in arguments if re.fullmatch(r"[\w/-]+\.\w+", each))]
            pattern = ".*".join(re.sub(r"[^\w/-]", ".", each) for each in words)
            step = f"process, match: {pattern}"
            if name.endswith(".service") or plan.roster.tree.container(top):
                step, pattern = f"{'systemd, unit' if top.unit == name else 'docker, name'}: {name}", f"^{name}$"
            text += f"; add {{type: {step}}}; or ignore {pattern}"
        yield f"service {re.sub('[: ]', '-', name)}: {text}"


def about_worker(plan: Plan, worker: Member, process: Process) -> Iterator[str]:
    roster, tree, step = plan.roster, plan.roster.tree, plan.roster.step(worker)
    treatment = "gets " + worker.signal.replace(NO_SIGNAL, "no signal")
    if worker.is_server:
        treatment += " once it has no request open"
    if roster.program(worker).idle_title:
        treatment += ", and is waited for until its title shows that it is idle"
    elif worker.signal != NO_SIGNAL:
        treatment += ", and is waited for with its forks until it exits"
    yield about_work(plan, worker, process, treatment)
    idle = {
        each.peer
        for member, server in roster.live()
        for each in tree.connections(server, member.addresses)
        if not each.may_be_request
    }
    warning = f"warn {step.type}: {worker.name}"
    if worker.program == "nginx" and any(idle.intersection(each.files.sockets) for each in tree.family(process)):
        yield f"{warning} may have a WebSocket, which would hold the drain; set worker_shutdown_timeout"
    if worker.handler is not Handler.NONE:
        return
    if step.guesses and not worker.is_web:
        yield f"{warning}{worker.place} has no handler for TERM, so it would be unverified; add one, or ignore it"
    elif not (roster.parts(step).is_behind_front_end() and tree.listeners(process)):
        cure = "add a handler, or set signal"
        yield f"{warning} has no handler for {worker.signal}, which would kill it and end as cut-short; {cure}"


def about_job(plan: Plan, job: Member, process: Process) -> Iterator[str]:
    step = plan.roster.step(job)
    yield about_work(plan, job, process, "gets no signal, and is waited for until it exits")
    if job.reach is not Reach.INCIDENTAL and not step.only_waits and plan.roster.program(job).role is not Role.JOB:
        warning = f"warn {step.type}: {job.name}"
        yield f"{warning} has no handler for {step.signal}, so it must end by itself, or the drain will not be clean"


def about_work(plan: Plan, member: Member, process: Process, treatment: str) -> str:
    roster, step, kept = plan.roster, plan.roster.step(member), "could restart or kill it, and is kept from that"
    text = f"covered by step {step.number} ({step.type}); pid {process.pid}; {treatment}"
    for above in roster.above(member):
        launcher = plan.progress.launchers.get(above.id)
        if launcher:
            text += f"; {above.name} {kept if launcher.may_repeat else 'launched it, and is not signalled'}"
    if member.unit:
        text += f"; {member.unit} {kept}"
    if roster.tree.container(process):
        text += "; Docker could restart its container, and is kept from that"
    return f"work {re.sub('[: ]', '-', member.short_name)}: {text}"
