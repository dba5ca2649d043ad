"""A supervisor that no catalog knows. It restarts its program, and on TERM passes that on and kills 2 s later."""
import os
import signal
import sys
import time

child = None
stopping = False


def stop(*_):
    global stopping
    stopping = True
    if child:
        os.kill(child, signal.SIGTERM)
    signal.alarm(2)


signal.signal(signal.SIGTERM, stop)
signal.signal(signal.SIGALRM, lambda *_: child and os.kill(child, signal.SIGKILL))
while not stopping:
    child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
    os.waitpid(child, 0)
    child = None
    time.sleep(0.5)
