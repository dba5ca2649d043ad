"""Further programs that a team writes for itself. Usage: others.py KIND [ARGUMENT]"""

import http.server
import os
import signal
import sys
import threading
import time

import pollers
import records


def exits_with(status):
    signal.signal(signal.SIGTERM, pollers.stop)
    pollers.poll()
    sys.exit(int(status))


def one_job_or_none():
    """It exits after one job, or at once if there is none."""
    signal.signal(signal.SIGTERM, pollers.stop)
    name = records.take()
    if name:
        records.run(name)


def graceful_server():
    """On TERM it stops listening, answers its open requests, and exits, as Go's servers do."""
    busy = []

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            busy.append(self)
            if self.path.startswith("/records/"):
                records.run(os.path.basename(self.path))
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndone")
            busy.remove(self)

    signal.signal(signal.SIGTERM, pollers.stop)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 8000), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while not pollers.stopping:
        records.idle()
    server.shutdown()
    server.server_close()
    while busy:
        records.idle()


def crash():
    time.sleep(0.5)
    sys.exit(1)


globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
