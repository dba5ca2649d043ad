"""A prelude. The script reads an uptime that is two days longer, so every process seems that much older."""

import os

real_open = os.open


def open_later(path, *arguments, **options):
    descriptor = real_open(path, *arguments, **options)
    if os.fsdecode(path) != "/proc/uptime":
        return descriptor
    seconds, idle = os.read(descriptor, 100).split()
    os.close(descriptor)
    reader, writer = os.pipe()
    os.write(writer, b"%.2f %s\n" % (float(seconds) + 2 * 86400, idle))
    os.close(writer)
    return reader


os.open = open_later
