"""How a process that vanishes with no signal of ours and no exit status is judged."""

import unittest

from cases import settings_of
from test_census import NOW, process

from drain.model.snapshot import Snapshot
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation
from drain.wait.endings import LOST, UNVERIFIED, judge


def verdict_on(command, step):
    settings, init = settings_of([{"type": step}]), process(1, 0, "systemd", "init.scope")
    before = Snapshot(NOW, 1, (init, process(100, 1, command, "app.service")))
    memory = make_plan(before, settings, Memory(), Situation(), Leaving).roster.memory()
    plan = make_plan(Snapshot(NOW + 5, 1, (init,)), settings, memory, Situation(), Leaving)
    return judge(plan.roster, plan.ended[0], NOW, lacked_memory=False)[0]


class EndingsTest(unittest.TestCase):
    def test_a_server_that_auto_found_may_only_have_been_restarted(self):
        self.assertEqual(verdict_on("nginx: master process nginx", "auto"), UNVERIFIED)

    def test_a_named_server_and_a_known_worker_have_lost_their_work(self):
        self.assertEqual(verdict_on("nginx: master process nginx", "nginx"), LOST)
        self.assertEqual(verdict_on("celery worker", "auto"), LOST)
