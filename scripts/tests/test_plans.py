"""The plan of each recorded set-up, and what holds for any plan."""

import os
import random
import unittest

from cases import FOLDER, describe, first_plan, recorded, settings_of

from drain.model.snapshot import Files, Process, Snapshot, pid_of
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation, Verb

STRANGERS = ("tail -f job.log", "redis-server *:6379", "python3 report.py", "sh -c backup", "sleep 5", "/usr/sbin/cron")


def stranger(chance, snapshot, pid):
    """Returns a process that no step names, under init or beside one of the set-up's topmost processes."""
    started = chance.uniform(0, snapshot.now)
    command = chance.choice(STRANGERS)
    files = Files("/bin/other", "/dev/null", sockets=tuple(range(chance.randrange(3))))
    return Process(
        f"{pid}:{started * 100:.0f}",
        pid,
        1,
        pid,
        pid,
        started,
        "other",
        command,
        caught=chance.getrandbits(31),
        files=files,
    )


def rounds(chance, case):
    """Yields each plan of a drain in which processes exit at random, with strangers beside them."""
    others = tuple(stranger(chance, case.snapshot, 9000 + number) for number in range(chance.randrange(6)))
    snapshot, memory = case.snapshot._replace(processes=case.snapshot.processes + others), Memory()
    for number in range(8):
        plan = make_plan(
            snapshot, case.settings, memory, Situation(last_call=snapshot.now if number == 7 else 0), Leaving
        )
        yield plan
        memory = plan.roster.memory()
        memory.times.update({(each.subject, each.verb): snapshot.now for each in plan.actions})
        states = {each.subject: "T" if each.verb is Verb.SUSPEND else "S" for each in plan.actions}
        gone = {each.pid for each in snapshot.processes if each.pid != 1 and chance.random() < 0.1}
        left = [each for each in snapshot.processes if each.pid not in gone]
        left = [
            each._replace(state=states.get(each.id, each.state), parent=1 if each.parent in gone else each.parent)
            for each in left
        ]
        snapshot = snapshot._replace(now=snapshot.now + chance.uniform(0, 4), processes=tuple(left))


class ShellJobTest(unittest.TestCase):
    def test_a_sleep_that_is_seen_before_it_runs_is_no_new_round(self):
        settings = settings_of([{"type": "process", "match": "run-jobs", "signal": "TERM"}])
        outer = Process("70:1", 70, 1, 70, 70, 1, "bash", "bash run-jobs", script="bash job.sh; true")
        job = Process("71:1", 71, 70, 70, 70, 1, "bash", "bash job.sh", script="until [ -e x ]; do sleep 0.1; done")
        for command, is_fork in ((job.command, True), ("", False)):
            memory = Memory()
            for now in range(100, 105):
                child = job._replace(
                    id=f"{now}:{now}", pid=now, parent=71, started=now, command=command, is_fork=is_fork
                )
                plan = make_plan(Snapshot(now, 1, (outer, job, child)), settings, memory, Situation(), Leaving)
                memory = plan.roster.memory()
                self.assertNotIn((Verb.SUSPEND, job.id), [(each.verb, each.subject) for each in plan.actions], command)


class RecordedPlansTest(unittest.TestCase):
    def test_a_process_that_turns_out_to_be_ours_is_not_waited_for(self):
        for case in recorded():
            first = first_plan(case)
            ours = tuple(each._replace(belongs_to_a_drain=True) for each in case.snapshot.processes)
            snapshot = case.snapshot._replace(processes=ours)
            plan = make_plan(snapshot, case.settings, first.roster.memory(), Situation(), Leaving)
            self.assertEqual([], [each.name for each in plan.progress.busy], case.name)

    def test_each_set_up_has_its_plan(self):
        path = FOLDER / "plans.txt"
        plans = "".join(f"{case.name}\n    {describe(first_plan(case))}\n" for case in recorded())
        if os.environ.get("DRAIN_WRITE_PLANS"):
            path.write_text(plans)
        self.assertGreater(len(recorded()), 300)
        self.assertEqual(plans.splitlines(), path.read_text().splitlines())

    def test_every_worker_is_waited_for_and_only_it_or_a_parent_is_told(self):
        for case in recorded():
            with self.subTest(case.name):
                plan = first_plan(case)
                tree = plan.roster.tree
                workers = [each for each in tree.processes if each.inner_pid in case.workers and each.pid != 1]
                self.assertTrue(workers)
                self.assertLessEqual({each.id for each in workers}, plan.progress.active)
                told = {each.subject for each in plan.actions if each.verb is Verb.TELL}
                self.assertLessEqual(told, {above.id for each in workers for above in tree.lineage(each)})


class PropertiesTest(unittest.TestCase):
    def test_no_bystander_is_signalled_and_no_worker_twice(self):
        chance = random.Random(1)
        for case in recorded():
            with self.subTest(case.name):
                actions = [each for plan in rounds(chance, case) for each in plan.actions if ":" in each.subject]
                touched = {pid_of(each.subject) for each in actions}
                self.assertFalse({pid for pid in touched if pid >= 9000 or pid in case.bystanders})
                told = [each.subject for each in actions if each.verb is Verb.TELL]
                self.assertEqual(len(told), len(set(told)))

    def test_the_order_of_the_snapshot_does_not_matter(self):
        chance = random.Random(2)
        for case in recorded():
            with self.subTest(case.name):
                processes = tuple(chance.sample(case.snapshot.processes, len(case.snapshot.processes)))
                usual, other = (
                    first_plan(case),
                    first_plan(case._replace(snapshot=case.snapshot._replace(processes=processes))),
                )
                self.assertEqual(
                    (usual.actions, usual.waiting, usual.roster.memory()),
                    (other.actions, other.waiting, other.roster.memory()),
                )

    def test_planning_changes_neither_the_snapshot_nor_the_memory(self):
        for case in recorded()[::10]:
            memory = first_plan(case).roster.memory()
            before = repr((case.snapshot, memory))
            make_plan(case.snapshot._replace(now=case.snapshot.now + 9), case.settings, memory, Situation(), Leaving)
            self.assertEqual(before, repr((case.snapshot, memory)))
