"""What the outcome's line says was waited for."""

import unittest
from unittest.mock import patch

from cases import settings_of
from test_census import NOW, process

from drain.model.snapshot import Snapshot
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation
from drain.wait.summary import Summary


def waited_for_a_worker_that_exits_after(seconds):
    """No snapshot is taken between its signal and its exit, as on a host where snapshots are costly."""
    settings, summary, memory = settings_of([{"type": "auto"}]), Summary(), Memory()
    init, worker = process(1, 0, "systemd", "init.scope"), process(100, 1, "celery worker", "jobs.service")
    for snapshot in (Snapshot(NOW, 1, (init, worker)), Snapshot(NOW + seconds, 1, (init,))):
        plan = make_plan(snapshot, settings, memory, Situation(), Leaving)
        with patch("drain.wait.summary.log"):
            summary.note(plan)
        memory = plan.roster.memory()
        memory.times.update({(each.subject, each.verb): snapshot.now for each in plan.actions})
    return summary.waited(seconds)


class SummaryTest(unittest.TestCase):
    def test_a_worker_that_outlives_its_signal_was_waited_for(self):
        self.assertEqual(waited_for_a_worker_that_exits_after(6), "Waited 6 s for celery.")

    def test_one_that_exits_at_once_showed_no_work(self):
        self.assertEqual(waited_for_a_worker_that_exits_after(0.1), "Waited 0 s, and saw no work in flight.")
