"""Usage: one_job.py JOB SIGNAL. Runs the job, and exits once it has had that signal. Any other kills the job."""
import signal
import sys
import threading

import jobs

JOB, SAFE = sys.argv[1:]
told = threading.Event()


def on_signal(number, _):
    name = signal.Signals(number).name[3:]
    with open(jobs.FOLDER / f"{JOB}.signals", "a", encoding="utf-8") as log:
        print(JOB, name, file=log)
    if name != SAFE or told.is_set():
        sys.exit(1)
    told.set()


for each in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1):
    signal.signal(each, on_signal)
jobs.run(JOB)
told.wait()
