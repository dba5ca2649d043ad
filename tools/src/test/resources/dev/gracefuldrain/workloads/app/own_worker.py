"""A team's own worker, which no catalog knows. It takes RQ's jobs, and on TERM finishes the one that it has."""
import signal
import threading

from redis import Redis
from rq import Queue

told = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: told.set())
queue = Queue(connection=Redis())
while not told.wait(0.05):
    job_id = queue.pop_job_id()
    if job_id:
        queue.fetch_job(job_id).perform()
