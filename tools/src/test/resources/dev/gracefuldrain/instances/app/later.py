"""A prelude. To the script, every process that runs already is older by DRAIN_LATER seconds."""

import os

real_open = os.open
later = int(os.environ["DRAIN_LATER"])


def shifted_uptime(text):
    seconds, idle = text.split()
    return b"%.2f %s\n" % (float(seconds) + later, idle)


def shifted_stat(text):
    head, _, tail = text.rpartition(b") ")
    fields = tail.split()
    if int(fields[19]) > began:
        fields[19] = b"%d" % (int(fields[19]) + 100 * later)
    return head + b") " + b" ".join(fields) + b"\n"


def open_later(path, *arguments, **options):
    descriptor, name = real_open(path, *arguments, **options), os.fsdecode(path)
    shift = {"uptime": shifted_uptime, "stat": shifted_stat}.get(os.path.basename(name))
    if not shift or not name.startswith("/proc/"):
        return descriptor
    with open(descriptor, "rb") as file:
        text = shift(file.read())
    reader, writer = os.pipe()
    os.write(writer, text)
    os.close(writer)
    return reader


with open("/proc/uptime") as uptime:
    began = float(uptime.read().split()[0]) * 100
os.open = open_later
