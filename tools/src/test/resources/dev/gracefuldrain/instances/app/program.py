"""Programs that a team writes for itself, and that no catalog knows. Usage: program.py KIND [ARGUMENT]"""

import os
import signal
import socket
import sys
import threading
import time

import records

stopping = False


def stop():
    global stopping
    stopping = True


def poll(run=records.run):
    while not stopping:
        name = records.take()
        if name:
            run(name)
        else:
            records.idle()


def answer(connection):
    """Keeps the connection open. A request for /records/NAME runs that job, and any other is answered at once."""
    while request := connection.recv(65536):
        path = request.split()[1].decode()
        if b"upgrade: websocket" in request.lower():
            connection.sendall(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n")
            continue
        if path.startswith("/records/"):
            records.run(os.path.basename(path))
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndone")
    connection.close()


def serve(port):
    server = socket.create_server(("127.0.0.1", int(port)))
    while True:
        threading.Thread(target=answer, args=(server.accept()[0],), daemon=True).start()


def ask(connection, headers=b""):
    connection.sendall(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n" + headers + b"\r\n")
    return connection.recv(65536)


def connect(port):
    return socket.create_connection(("127.0.0.1", int(port)))


def monitor(port):
    connection = connect(port)
    while ask(connection):
        records.note("monitors", os.getpid())
        time.sleep(5)


def websocket(port):
    connection = connect(port)
    if b" 101 " in ask(connection, b"Upgrade: websocket\r\nConnection: upgrade\r\n"):
        records.note("websockets", os.getpid())
        connection.recv(1)


def poller_with_metrics(port):
    threading.Thread(target=serve, args=(port,), daemon=True).start()
    poll()


def server_with_a_job_thread(port):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=poll, daemon=True).start()
    serve(port)


def poller_that_calls(port):
    """Its job counts as finished only if the server answers as the job ends."""

    def run(name):
        records.note(name + ".started", os.getpid())
        while not name.startswith("short") and not os.path.exists(records.path("records", name + ".finish")):
            records.idle()
        records.idle()
        with connect(port) as connection:
            if b" 200 " in ask(connection):
                records.note(name + ".finished")

    records.on_signals("worker", ["TERM"], stop)
    poll(run)


def agent():
    records.on_signals("agent", ["TERM", "INT", "QUIT", "HUP"], lambda: sys.exit(1))
    records.note("agents", os.getpid())
    clock()


def clock():
    while True:
        time.sleep(60)


def tick(name):
    records.run(f"short-{name}-{os.getpid()}")


KINDS = {
    "task": records.run,
    "tick": tick,
    "server": serve,
    "monitor": monitor,
    "websocket": websocket,
    "poller-with-metrics": poller_with_metrics,
    "server-with-a-job-thread": server_with_a_job_thread,
    "poller-that-calls": poller_that_calls,
    "agent": agent,
    "clock": clock,
}
KINDS[sys.argv[1]](*sys.argv[2:])
