"""A web application that no catalog knows. Usage: slow-server.py SECONDS_BEFORE_IT_LISTENS

On port 8000, a request for /job/NAME runs that job, and any other is answered at once.
"""
import http.server
import os
import socketserver
import sys
import time

import records


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path.startswith("/job/"):
            records.run(self.path[len("/job/") :])
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


class Server(http.server.ThreadingHTTPServer):
    def server_bind(self):
        """The usual one looks up its own name, which a container cannot."""
        socketserver.TCPServer.server_bind(self)


records.on_signals("server", ["TERM", "INT"], lambda: os._exit(0))
time.sleep(float(sys.argv[1]))
server = Server(("0.0.0.0", 8000), Handler)
records.note("servers", os.getpid())
server.serve_forever()
