"""Jobs and their own records, as files in the application's folder."""
import os
import signal
import time

FOLDER = os.path.dirname(os.path.abspath(__file__))
POLL = 0.05


def path(*names):
    return os.path.join(FOLDER, *names)


def note(name, line=""):
    descriptor = os.open(path("records", name), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    os.write(descriptor, f"{line}\n".encode())
    os.close(descriptor)


def on_signals(role, names, handler):
    """Notes each of these signals before the handler sees it."""

    def noting(number, _):
        note("signals", f"{role} {os.getpid()} {signal.Signals(number).name[3:]}")
        handler()

    for name in names:
        signal.signal(signal.Signals["SIG" + name], noting)


def take():
    """Returns the name of the first job in the queue that no other worker gets first."""
    for name in sorted(os.listdir(path("queue"))):
        try:
            os.unlink(path("queue", name))
            return name
        except FileNotFoundError:
            pass
    return None


def run(name, each_poll=lambda: None):
    """A job whose name begins with "short" takes a second. Any other runs until it is told to finish."""
    note(name + ".started", os.getpid())
    ends = time.monotonic() + (1 if name.startswith("short") else 3600)
    while time.monotonic() < ends and not os.path.exists(path("records", name + ".finish")):
        each_poll()
        time.sleep(POLL)
    note(name + ".finished")


def idle():
    time.sleep(2 * POLL)
