"""What runs beside a worker or a server, or after it, and must be mistaken for neither."""

import unittest

from cases import settings_of

from drain.model.snapshot import Connection, Files, Process, Snapshot, Unit
from drain.plan.leaving import Leaving
from drain.plan.planner import make_plan
from drain.plan.values import Memory, Situation, Verb

TERM = 1 << 14
AUTO = {"type": "auto"}
INIT = Process("1:1", 1, 0, 1, 1, 1, "systemd", "systemd")


def process(pid, parent, command, started=5000, source="/dev/null", sockets=(), unit="app.service", **fields):
    name = command.split()[0]
    usual = Process(f"{pid}:{started}", pid, parent, 100, 100, started, name, command)
    files = Files("/bin/" + name, source, sockets=sockets)
    return usual._replace(control_group="/system.slice/" + unit, files=files, **fields)


def last_plan(step, *moments, unit=None, **answers):
    """Each moment is a time, and the processes that run then. The unit's main process is 100."""
    unit, memory = unit or Unit("app.service", "active", "running", main_pid=100), Memory()
    for now, *processes in moments:
        snapshot = Snapshot(now, 1, (INIT, *processes), has_systemd=True, units={unit.name: (unit,)}, **answers)
        plan = make_plan(
            snapshot._replace(packaged_units=frozenset()), settings_of([step]), memory, Situation(), Leaving
        )
        memory = plan.roster.memory()
        memory.times.update({(each.subject, each.verb): now for each in plan.actions})
    return plan


def touched(plan):
    """Returns the processes that any plan so far has told or suspended."""
    return {subject for subject, event in plan.roster.times if event in (Verb.TELL, Verb.SUSPEND)}


def waited_for(plan):
    return [each.id for each in plan.progress.busy]


class NeighboursTest(unittest.TestCase):
    def test_another_command_of_the_workers_program_runs_to_its_end(self):
        shell = process(100, 1, "bash run.sh", script="python3 manage.py consume\npython3 manage.py upload")
        worker = process(101, 100, "python3 manage.py consume", caught=TERM)
        upload = process(102, 100, "python3 manage.py upload", started=6002)
        for step in (AUTO, {"type": "systemd", "unit": "app.service"}):
            plan = last_plan(step, (6000, shell, worker), (6001, shell), (6003, shell, upload), (6009, shell, upload))
            self.assertEqual(waited_for(plan), [upload.id], step)
            self.assertNotIn(upload.id, touched(plan), step)

    def test_a_request_to_uwsgi_may_run_a_program_in_a_session_of_its_own(self):
        master = process(100, 1, "uwsgi --ini shop.ini", sockets=(7,))
        fork = process(101, 100, master.command, sockets=(7, 8), is_fork=True)
        printer = process(102, 101, "wkhtmltopdf page bill", started=5990, session=102, group=102)
        answers = {"listeners": {"": {7: "8000"}}, "connections": {" 8000": (Connection(),)}}
        self.assertEqual(touched(last_plan(AUTO, (6000, master, fork, printer), **answers)), set())

    def test_a_server_on_8080_keeps_its_request_though_nginx_serves_another(self):
        server = process(100, 1, "node api.js", caught=TERM, sockets=(7,))
        answers = {"listeners": {"": {7: "8080"}}, "connections": {" 8080": (Connection(),)}, "upstreams": ("9000",)}
        self.assertEqual(touched(last_plan(AUTO, (6000, server), (6100, server), **answers)), set())

    def test_the_log_of_user_data_that_ended_with_a_worker_holds_nothing(self):
        unit = Unit("cloud-final.service", "activating", "start", type="oneshot", main_pid=100)
        top = process(100, 1, "python3 /usr/bin/cloud-init modules", 20, unit=unit.name)
        log = process(101, 100, "tee -a output.log", 20, "pipe:[5]", unit=unit.name, waits_on_a_pipe=True)
        script = process(102, 100, "bash part-001", 21, unit=unit.name, script="celery worker")
        worker = process(103, 102, "celery worker", 80, unit=unit.name, caught=TERM)
        plan = last_plan(AUTO, (500, top, log, script, worker), (505, top, log), unit=unit)
        self.assertIn(worker.id, touched(plan))
        self.assertNotIn(log.id, waited_for(plan))

    def test_a_task_that_waits_to_write_to_its_pipeline_is_still_at_work(self):
        cron = process(90, 1, "/usr/sbin/cron", 2)
        shell = process(100, 90, "bash night.sh", source="pipe:[4]", script="rq worker &\npg_dump | gzip")
        worker = process(101, 100, "rq worker", caught=TERM)
        dump = process(102, 100, "pg_dump", source="pipe:[4]", waits_on_a_pipe=True)
        packer = process(103, 100, "gzip", source="pipe:[5]", waits_on_a_pipe=True)
        plan = last_plan(AUTO, (5100, cron, shell, worker, dump, packer), (5101, cron, shell, dump, packer))
        self.assertEqual(waited_for(plan), [dump.id])
