"""More programs that a team writes for itself. Usage: pollers.py KIND [ARGUMENT]"""

import concurrent.futures
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import wsgiref.simple_server

import records

stopping = False


def stop(*_):
    global stopping
    stopping = True


def poll(run=records.run, go_on=lambda: True):
    while not stopping and go_on():
        name = records.take()
        if name:
            run(name)
        else:
            records.idle()


def task(name):
    return [sys.executable, "-S", records.path("program.py"), "task", name]


def two_ways_to_stop(graceful):
    """One signal lets the job finish, and TERM ends it at once."""
    signal.signal(signal.Signals[graceful], stop)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    poll()


def stop_file():
    poll(go_on=lambda: not os.path.exists(records.path("stop")))


def watchdog():
    def tell(state):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as way:
            way.sendto(state, os.environ["NOTIFY_SOCKET"].replace("@", "\0", 1))

    def ping():
        while True:
            tell(b"WATCHDOG=1")
            time.sleep(0.3)

    signal.signal(signal.SIGTERM, stop)
    tell(b"READY=1")
    threading.Thread(target=ping, daemon=True).start()
    poll()


def process_pool():
    signal.signal(signal.SIGTERM, stop)
    with concurrent.futures.ProcessPoolExecutor(2) as pool:
        poll(lambda name: pool.submit(records.run, name).result())


def clock_with_tasks():
    """It has no handler, and runs each task as a child program."""
    poll(lambda name: subprocess.run(task(name), check=False))


def web(environ, start_response):
    """Answers at once, and leaves the job to a child program."""
    subprocess.Popen(task(os.path.basename(environ["PATH_INFO"])), start_new_session=True)
    start_response("200 OK", [("Content-Length", "0")])
    return []


def one_connection():
    """systemd has accepted the connection, which is stdin and stdout."""
    records.run(os.path.basename(os.read(0, 65536).split()[1].decode()))
    os.write(1, b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndone")


def place_of(address):
    """Returns the family and the address of a port or a path."""
    return (socket.AF_INET, ("127.0.0.1", int(address))) if address.isdigit() else (socket.AF_UNIX, address)


def sidecar(address):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    family, place = place_of(address)
    server = socket.socket(family)
    server.bind(place)
    server.listen()
    records.note("sidecars", os.getpid())
    while True:
        server.accept()[0].close()


def calls_a_sidecar(address):
    """It has a port for metrics. Its job counts as finished only if the sidecar answers as the job ends."""

    def run(name):
        records.note(name + ".started", os.getpid())
        while not name.startswith("short") and not os.path.exists(records.path("records", name + ".finish")):
            records.idle()
        records.idle()
        family, place = place_of(address)
        with socket.socket(family) as connection:
            if connection.connect_ex(place) == 0:
                records.note(name + ".finished")

    signal.signal(signal.SIGTERM, stop)
    metrics = wsgiref.simple_server.make_server("127.0.0.1", 9100, wsgiref.simple_server.demo_app)
    threading.Thread(target=metrics.serve_forever, daemon=True).start()
    poll(run)


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
