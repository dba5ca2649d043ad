"""Takes the command line that TITLE gives, and notes each signal that it gets in bystanders.log."""
import os
import signal

import setproctitle

TITLE = os.environ["TITLE"]


def note(event):
    with open("bystanders.log", "a", encoding="utf-8") as log:
        print(event, TITLE, file=log)


for each in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
    signal.signal(each, lambda number, _: note(signal.Signals(number).name))
setproctitle.setproctitle(TITLE)
note("started")
while True:
    signal.pause()
