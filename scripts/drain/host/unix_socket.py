"""Calls to the daemons on this instance."""

from __future__ import annotations

import socket
import struct
from contextlib import closing
from http.client import HTTPConnection, HTTPException

TIME_LIMIT = 10


def connect(path: str, user: int = 0) -> socket.socket:
    """A user may have put a link in the place of their socket, so what listens there must be that user's own."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(TIME_LIMIT)
        connection.connect(path)
        if user and user != struct.unpack("3I", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1]:
            raise ConnectionRefusedError(f"{path} belongs to another user")
    except OSError:
        connection.close()
        raise
    return connection


def ask(connection: socket.socket, method: str, path: str, body: str, kind: str) -> tuple[int, bytes]:
    """Returns the status and the body of an HTTP reply, or raises OSError."""
    with closing(HTTPConnection("localhost")) as http:
        http.sock = connection
        try:
            http.request(method, path, body.encode() or None, {"Content-Type": kind})
            reply = http.getresponse()
            return reply.status, reply.read()
        except HTTPException as error:
            raise OSError(type(error).__name__) from None
