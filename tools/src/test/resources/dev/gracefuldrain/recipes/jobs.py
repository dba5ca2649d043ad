"""A job notes that it started, runs until it is told to finish, and notes that it finished."""
import pathlib
import time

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
