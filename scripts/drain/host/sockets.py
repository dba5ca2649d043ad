"""Listening sockets and their connections. The kernel filters its table of TCP sockets, which may be very long.

A network is known by the pid of a process in it, and the instance's own by 0.
"""

from __future__ import annotations

import os
import re
import socket
import struct
from typing import Iterator, NamedTuple

from drain.host.files import is_same_file, read_proc, read_text
from drain.model.regex import LIBC
from drain.model.snapshot import Connection

NETLINK_SOCK_DIAG = 4
# This request covers IPv4 and IPv6 in one pass over the table.
TCPDIAG_GETSOCK = 18
DUMP_REQUEST = 0x301
ESTABLISHED, FIN_WAIT1, CLOSE_WAIT, LAST_ACK, LISTEN, CLOSING = 1, 4, 8, 9, 10, 11
# In CLOSE-WAIT the caller has left, but the work goes on.
OPEN = (ESTABLISHED, CLOSE_WAIT)
# A row of /proc/net/unix ends with its flags, type, state, inode and path.
UNIX_STREAM = r" (\w+) 0001 \w+ +(\d+) (/.*)"
UNIX_LISTENING = "00010000"
WITH_TCP_INFO = 2
STREAM_PAUSE = 3000
# A caller that has asked only once has not shown that it keeps its connection open.
FIRST_REPLY_PAUSE = 15000


class TcpSocket(NamedTuple):
    state: int
    retries: int
    port: int
    remote_port: int
    unread: int
    unsent: int
    inode: int
    # These are in milliseconds, and then in segments that had data.
    since_sent: int
    since_received: int
    received: int
    sent: int

    @property
    def may_be_request(self) -> bool:
        """On an idle connection the server spoke last. A reply that is still being streamed shows that too, though."""
        if self.state == CLOSE_WAIT or self.unread or self.unsent:
            return True
        if (self.since_received, self.sent) < (self.since_sent, self.received):
            return True
        is_streamed = self.since_sent < STREAM_PAUSE < self.since_received - self.since_sent
        return is_streamed or (self.received <= 1 and self.since_sent < FIRST_REPLY_PAUSE)


def read_listeners(pid: int) -> dict[int, str]:
    ports = {each.inode: str(each.port) for each in read_tcp(pid, (LISTEN,))}
    return {**ports, **dict(read_unix(pid, listens=True))}


def read_connections(pid: int, address: str) -> tuple[Connection, ...]:
    if address.isdigit():
        accepted = list(read_tcp(pid, OPEN, port=int(address)))
        peers = {each.port: each.inode for each in read_tcp(pid, OPEN, remote_port=int(address))} if accepted else {}
        return tuple(Connection(each.may_be_request, peers.get(each.remote_port, 0)) for each in accepted)
    # A Unix socket lists the connections that it has queued or accepted under its own path.
    paths = [path for _, path in read_unix(pid, listens=False)]
    same = {path for path in set(paths) if path == address or is_same_file(path, address)}
    return tuple(Connection() for path in paths if path in same)


def read_tcp(pid: int, states: tuple[int, ...], port: int = 0, remote_port: int = 0) -> Iterator[TcpSocket]:
    with open_netlink(pid) as kernel:
        query = struct.pack("!3xBHH44x", WITH_TCP_INFO, port, remote_port)
        query += struct.pack("=I4x", sum(1 << each for each in states))
        kernel.send(struct.pack("=IHH8x", 16 + len(query), TCPDIAG_GETSOCK, DUMP_REQUEST) + query)
        for row in read_rows(kernel):
            yield TcpSocket(
                *struct.unpack_from("!xBxBHH", row),
                *struct.unpack_from("=56xII4xI", row),
                *struct.unpack_from("=44xI4xI96xII", read_tcp_info(row)),
            )


def open_netlink(pid: int) -> socket.socket:
    """A socket stays in the network that its thread was in when it was opened."""
    if not pid:
        return socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_SOCK_DIAG)
    with open("/proc/self/ns/net") as own, open(f"/proc/{pid}/ns/net") as other:
        if LIBC.setns(other.fileno(), 0):
            raise OSError("cannot enter a container's network")
        try:
            return open_netlink(0)
        finally:
            LIBC.setns(own.fileno(), 0)


def read_unix(pid: int, listens: bool) -> list[tuple[int, str]]:
    """Returns the inodes and paths of the stream sockets that listen, or of those that do not."""
    rows = re.findall(UNIX_STREAM, read_text(f"/proc/{pid or 'self'}/net/unix", limit=-1))
    return [(int(inode), path) for flags, inode, path in rows if (flags == UNIX_LISTENING) == listens]


def read_tcp_info(row: bytes) -> bytes:
    """It is one of the attributes that follow a row's 72 bytes. An old kernel's is shorter."""
    place = 72
    while place < len(row):
        length, kind = struct.unpack_from("=HH", row, place)
        if kind == WITH_TCP_INFO:
            return row[place + 4 : place + length].ljust(160, b"\0")
        place += (length + 3) & ~3
    return bytes(160)


def read_rows(kernel: socket.socket) -> Iterator[bytes]:
    while True:
        data, place = kernel.recv(1 << 16), 0
        while place < len(data):
            length, kind, error = struct.unpack_from("=IH10xi", data, place)
            if kind != TCPDIAG_GETSOCK:
                if error:
                    raise OSError(-error, os.strerror(-error))
                return
            yield data[place + 16 : place + length]
            place += (length + 3) & ~3


def count_unsent_bytes() -> int:
    """A server can put a whole reply in a socket, close it and exit. The kernel then still sends it to a slow client.

    The last byte of such a socket is its FIN. One that has had to retransmit again and again has lost its client.
    """
    if " orphan 0 " in read_proc("net/sockstat"):
        return 0
    closed = read_tcp(0, (FIN_WAIT1, LAST_ACK, CLOSING))
    return sum(each.unsent for each in closed if each.unsent > 1 and each.retries <= 4)


def has_unread_reply_from(port: int) -> bool:
    return any(each.unread for each in read_tcp(0, OPEN, remote_port=port))
