"""A job notes that it started, runs until it is told to finish, and notes that it finished."""
import asyncio
import pathlib
import time
import wsgiref.simple_server

FOLDER = pathlib.Path(__file__).parent


def run(name):
    (FOLDER / f"{name}.started").touch()
    while not (FOLDER / f"{name}.finish").exists():
        time.sleep(0.05)
    (FOLDER / f"{name}.finished").touch()


def web(environ, start_response):
    run(environ["PATH_INFO"][1:])
    start_response("200 OK", [("Content-Length", "4")])
    return [b"done"]


async def asgi(scope, receive, send):
    await asyncio.to_thread(run, scope["path"][1:])
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"4")]})
    await send({"type": "http.response.body", "body": b"done"})


if __name__ == "__main__":
    # A server that no catalog knows, for behind a front end.
    wsgiref.simple_server.make_server("127.0.0.1", 8000, web).serve_forever()
