"""A queue worker. On TERM or INT it finishes its job and exits. A pool's fork aborts its job on a second signal.

Usage: job-worker.py KIND [EXIT_CODE|TERM]
"""
import os
import signal
import sys

import records

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

stopping = False
forks = []


def tell_systemd(state):
    """The address comes in a file, since sudo and su clear the environment."""
    if os.path.exists(records.path("notify-socket")):
        import socket

        with open(records.path("notify-socket")) as address, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as way:
            way.sendto(state.encode(), address.read().strip())


def stop():
    global stopping
    if stopping:
        return
    stopping = True
    tell_systemd("STOPPING=1")
    for fork in forks:
        os.kill(fork, signal.SIGTERM)


def ready():
    with open(records.path("worker.pid"), "w") as pid_file:
        print(os.getpid(), file=pid_file)
    tell_systemd("READY=1")
    records.note("workers", os.getpid())


def work(run=records.run):
    while not stopping:
        name = records.take()
        if name:
            run(name)
        else:
            records.idle()


def start_fork(task):
    pid = os.fork()
    if pid == 0:
        task()
        os._exit(0)
    return pid


def in_a_child(name):
    def job():
        drop_handlers()
        records.run(name)

    os.waitpid(start_fork(job), 0)


def pool_member():
    forks.clear()
    records.on_signals("fork", ["TERM", "INT"], lambda: os._exit(1) if stopping else stop())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    records.note("forks", os.getpid())
    work()


def pool(waits):
    # A signal that came between a fork and its place in the list would never be passed on.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    for _ in range(2):
        forks.append(start_fork(pool_member))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    while not stopping:
        records.idle()
    if waits:
        for fork in forks:
            os.waitpid(fork, 0)


def works_on():
    work()
    records.run(f"short-flush-{os.getpid()}")


def leaves_an_upload():
    work()
    start_fork(lambda: records.run(f"short-upload-{os.getpid()}"))


def chatty(name):
    records.run(name, lambda: print("x" * 40_000, flush=True))


def one_job():
    name = records.take()
    if name:
        records.run(name)


def drop_handlers():
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


KINDS = {
    "plain": work,
    "pool": lambda: pool(waits=True),
    "pool-that-is-left": lambda: pool(waits=False),
    "job-in-child": lambda: work(in_a_child),
    "works-on": works_on,
    "leaves-an-upload": leaves_an_upload,
    "chatty": lambda: work(chatty),
    "no-handler": work,
    "one-job": one_job,
}

kind = sys.argv[1]
if kind in ("no-handler", "one-job"):
    drop_handlers()
else:
    records.on_signals("worker", ["TERM", "INT"], stop)
ready()
KINDS[kind]()
ending = sys.argv[2] if len(sys.argv) > 2 else "0"
if ending == "TERM":
    # After a clean stop, puma too dies of the signal that it got.
    drop_handlers()
    signal.raise_signal(signal.SIGTERM)
sys.exit(int(ending))
