"""A launcher that no catalog knows. It has no handler, so TERM ends it and leaves its program untold."""
import os
import signal
import sys

signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.exit(os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:]))
