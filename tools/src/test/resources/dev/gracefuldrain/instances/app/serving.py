"""Long-running programs that a team writes for itself. Usage: serving.py KIND [ARGUMENT...]"""

import asyncio
import concurrent.futures
import multiprocessing
import os
import signal
import socket
import subprocess
import sys

import pollers
import records


def event_loop():
    async def main():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, pollers.stop)
        await asyncio.gather(*(asyncio.to_thread(pollers.poll) for _ in range(2)))

    asyncio.run(main())


def consume(stopped):
    pollers.poll(go_on=lambda: not stopped.is_set())


def spawned_pool():
    """Only the parent has a handler. Python adds a resource tracker, which outlives it."""
    context = multiprocessing.get_context("spawn")
    stopped = context.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    members = [context.Process(target=consume, args=(stopped,)) for _ in range(2)]
    for member in members:
        member.start()
    for member in members:
        member.join()


def managed_pool():
    with multiprocessing.Manager():
        pollers.process_pool()


def executor(method):
    signal.signal(signal.SIGTERM, pollers.stop)
    with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        pollers.poll(lambda name: pool.submit(records.run, name).result())


def keep_open(path):
    """Keeps a connection after one request, as a proxy's pool does."""
    with socket.socket(socket.AF_UNIX) as connection:
        records.note("ping.finish")
        connection.connect(path)
        connection.sendall(b"GET /records/ping HTTP/1.1\r\nHost: localhost\r\n\r\n")
        while connection.recv(65536):
            pass


def calling(environ, start_response):
    """The request fails unless the server on port 7000 is still there as it ends."""
    records.run(os.path.basename(environ["PATH_INFO"]))
    socket.create_connection(("127.0.0.1", 7000)).close()
    start_response("200 OK", [("Content-Length", "4")])
    return [b"done"]


def forwarder(*line):
    """It passes TERM on and exits as its program does, like uv run, doppler run or dotenvx."""
    child = subprocess.Popen(line)
    signal.signal(signal.SIGTERM, lambda number, _: child.send_signal(number))
    sys.exit(child.wait())


async def background(scope, receive, send):
    """Answers at once, and then runs the job, as FastAPI's BackgroundTasks do."""
    await send({"type": "http.response.start", "status": 202, "headers": [(b"content-length", b"0")]})
    await send({"type": "http.response.body"})
    await asyncio.to_thread(records.run, os.path.basename(scope["path"]))


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
