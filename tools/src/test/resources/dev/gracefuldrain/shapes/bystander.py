"""A process that no step names. It notes each signal, and exits on TERM. Usage: bystander.py [NAME]"""
import os
import signal
import sys

import records

name = sys.argv[1] if len(sys.argv) > 1 else "bystander"
records.on_signals(name, ["INT", "QUIT", "HUP", "USR1", "USR2", "TSTP", "CONT"], lambda: None)
records.on_signals(name, ["TERM"], sys.exit)
records.note(name + "s", os.getpid())
while True:
    signal.pause()
