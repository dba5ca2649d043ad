"""What the outcome's line says was waited for."""

import unittest
from unittest.mock import patch

from cases import settings_of
from test_census import NOW, process

from drain.model.snapshot import Connection, Snapshot, Topic
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation, Verb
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

    def test_a_front_end_is_told_first_and_its_requests_are_counted_afterwards(self):
        settings, summary = settings_of([{"type": "auto"}]), Summary()
        nginx = process(100, 1, "nginx: master process nginx", "nginx.service", sockets=(7,))
        snapshot = Snapshot(NOW, 1, (nginx,), listeners={"": {7: "80"}})
        first = make_plan(snapshot, settings, Memory(), Situation(), Leaving)
        self.assertEqual([each.words for each in first.actions if each.verb is Verb.TELL], [("QUIT",)])
        self.assertNotIn(Topic.CONNECTIONS, {each.topic for each in first.questions})

        memory = first.roster.memory()._replace(times={(nginx.id, Verb.TELL): NOW})
        busy = snapshot._replace(connections={" 80": (Connection(), Connection())})
        with patch("drain.wait.summary.log"):
            summary.note(first)
            self.assertEqual(summary.waited(0), "Waited 0 s, and saw no work in flight.")
            summary.note(make_plan(busy, settings, memory, Situation(), Leaving))
        self.assertEqual(summary.waited(3), "Waited 3 s for nginx (2 requests).")
