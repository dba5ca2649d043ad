"""Workers whose jobs run other programs, or that boot slowly or recycle themselves. Usage: media.py KIND [ARGUMENT...]"""

import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pollers
import records


def ffmpeg(name):
    """Like ffmpeg, it catches TERM and INT, leaves its output unfinished, and exits 255."""
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: sys.exit(255))
    records.run(name)


def runs_with_no_handler(*line):
    """Each job is this command line, followed by the job's name."""
    pollers.poll(lambda name: subprocess.run([*line, name], check=False))


def runs(*line):
    signal.signal(signal.SIGTERM, pollers.stop)
    runs_with_no_handler(*line)


def boots_in(seconds, jobs=sys.maxsize):
    """It has no handler until it has booted, and exits after this many jobs."""
    records.note("booting", os.getpid())
    time.sleep(float(seconds))
    signal.signal(signal.SIGTERM, pollers.stop)
    done = []
    pollers.poll(lambda name: done.append(records.run(name)), lambda: len(done) < int(jobs))


def recycling_pool():
    signal.signal(signal.SIGTERM, pollers.stop)
    pool = multiprocessing.Pool(2, maxtasksperchild=1)
    pollers.poll(lambda name: pool.apply(records.run, (name,)))
    pool.close()
    pool.join()


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
