"""Holds 1,000 connected sockets, which fit the usual limit on open files."""
import os
import signal
import socket

import records

server = socket.create_server(("127.0.0.1", 0))
held = [(socket.create_connection(server.getsockname()), server.accept()) for _ in range(500)]
records.note("holders", os.getpid())
signal.pause()
