"""What holds under `auto` for any instance. The instances are generated, and each process in them exits once told."""

import random
import unittest

from cases import settings_of

from drain.model.snapshot import Connection, Files, Process, Snapshot, Unit
from drain.plan.census import Kind
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Part, Situation, Verb

EVERY_SIGNAL = 0x7FFBFEFF
NOW = 1000
KNOWN_WORKERS = ("php artisan queue:work", "rq worker", "celery worker")
OTHERS = ("python3 poller.py", "/opt/acme/agent", "nginx: master process nginx", "puma 6.4", "redis-server *:6379")
PARENTS = ("/usr/sbin/cron", "python3 /usr/bin/supervisord", "sshd: app@pts/0", "sudo app")


def process(pid, parent, command, unit, sockets=()):
    group = f"/system.slice/{unit}" if unit else "/user.slice/user-1000.slice/session-1.scope"
    files = Files("/bin/" + command.split()[0], "/dev/null", sockets=sockets)
    name = command.split()[0]
    return Process(
        f"{pid}:{pid}", pid, parent, pid, pid, pid, name, command, caught=EVERY_SIGNAL, control_group=group, files=files
    )


def generate(chance):
    """Returns an instance, and for each process that is needed the pids that need it."""
    processes, units, needed_by = [process(1, 0, "systemd", "init.scope")], {}, {}
    listeners, connections, packaged, servers = {}, {}, set(), []
    for pid in range(100, 100 + 10 * chance.randrange(2, 12), 10):
        name, command = f"unit{pid}.service", chance.choice(KNOWN_WORKERS + OTHERS + PARENTS)
        if command in PARENTS:
            name = chance.choice([name, ""])
            processes += [process(pid, 1, command, name), process(pid + 1, pid, chance.choice(OTHERS[:2]), name)]
            units[name] = (Unit(name, "active", "running", main_pid=pid),)
            continue
        # Only an earlier service is needed, so the needs form no ring.
        used = [] if "redis" in command else chance.sample(servers, min(len(servers), chance.randrange(3)))
        called = [each for each in used if chance.random() < 0.5]
        for each in used:
            needed_by.setdefault(each, set()).add(pid)
        for each in called:
            connections[f" {each}"] += (Connection(may_be_request=False, peer=pid * 1000 + each),)
        after = tuple(f"unit{each}.service" for each in used if each not in called)
        sockets = tuple(pid * 1000 + each for each in called)
        if command in OTHERS:
            servers.append(pid)
            listeners[pid], connections[f" {pid}"], sockets = str(pid), (), (*sockets, pid)
        elif chance.random() < 0.3:
            packaged.add(name)
        processes.append(process(pid, 1, command, name, sockets))
        units[name] = (Unit(name, "active", "running", main_pid=pid, needs=after),)
    snapshot = Snapshot(NOW, 1, tuple(processes), has_systemd=True, units=units, listeners={"": listeners})
    return snapshot._replace(connections=connections, packaged_units=frozenset(packaged)), needed_by


def drain(chance, snapshot):
    """Yields each plan. A process that has been told takes a few rounds to exit, and so does a job."""
    settings, memory, ending = settings_of([{"type": "auto"}]), Memory(), set()
    for number in range(60):
        plan = make_plan(snapshot, settings, memory, Situation(time_used=number / 10), Leaving)
        yield plan
        memory = plan.roster.memory()
        memory.times.update({(each.subject, each.verb): snapshot.now for each in plan.actions})
        ending |= {each.subject for each in plan.actions if each.verb is Verb.TELL}
        ending |= {each.id for each in plan.progress.busy if each.part is Part.JOB}
        left = tuple(each for each in snapshot.processes if each.id not in ending or chance.random() < 0.5)
        sockets = {inode for each in left for inode in each.files.sockets}
        still_open = {
            address: tuple(each for each in found if each.peer in sockets)
            for address, found in snapshot.connections.items()
        }
        snapshot = snapshot._replace(now=snapshot.now + 5, processes=left, connections=still_open)


class CensusPropertiesTest(unittest.TestCase):
    def test_every_process_has_exactly_one_service(self):
        chance, kinds = random.Random(3), set()
        for _ in range(200):
            snapshot, _ = generate(chance)
            services = next(drain(chance, snapshot)).roster.rules.services
            placed = [each.pid for service in services for each in service.processes]
            self.assertEqual(sorted(placed), sorted(each.pid for each in snapshot.processes))
            kinds |= {each.kind for each in services}
        self.assertLessEqual({Kind.WORK, Kind.UNKNOWN, Kind.HELPER, Kind.JOB, Kind.SCHEDULER, Kind.SYSTEM}, kinds)

    def test_nothing_is_told_before_what_needs_it_has_ended(self):
        chance, waits = random.Random(4), 0
        for number in range(60):
            snapshot, needed_by = generate(chance)
            for plan in drain(chance, snapshot):
                running = set(plan.roster.tree.by_pid)
                for action in (each for each in plan.actions if each.verb is Verb.TELL):
                    users = needed_by.get(plan.roster.tree.by_id[action.subject].pid, set())
                    self.assertFalse(users & running, f"instance {number}: {action.subject} was told too early")
                    waits += bool(users)
        self.assertGreater(waits, 30)
