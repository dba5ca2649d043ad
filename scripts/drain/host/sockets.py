"""Listening sockets and their connections. The kernel filters its table of TCP sockets, which may be very long."""

from __future__ import annotations

import os
import socket
import struct
from typing import Iterator, NamedTuple

from drain.host.files import is_same_file, read_proc, read_text
from drain.model.regex import LIBC
from drain.model.snapshot import Connection

NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
DUMP_REQUEST = 0x301
ESTABLISHED, FIN_WAIT1, CLOSE_WAIT, LAST_ACK, LISTEN, CLOSING = 1, 4, 8, 9, 10, 11
# In CLOSE-WAIT the caller has left, but the work goes on.
OPEN = (ESTABLISHED, CLOSE_WAIT)
UNIX_LISTENING = "00010000"
WITH_TCP_INFO = 2
STREAM_PAUSE = 3000
# A caller that has asked only once has not shown that it keeps its connection open.
FIRST_REPLY_PAUSE = 15000


class TcpSocket(NamedTuple):
    retries: int
    port: int
    unread: int
    unsent: int
    inode: int
    remote_port: int
    # These are in milliseconds, and then in segments that had data.
    since_sent: int
    since_received: int
    received: int
    sent: int
    state: int

    @property
    def may_be_request(self) -> bool:
        """On an idle connection the server spoke last. A reply that is still being streamed shows that too, though."""
        if self.state == CLOSE_WAIT or self.unread or self.unsent:
            return True
        if (self.since_received, self.sent) < (self.since_sent, self.received):
            return True
        is_streamed = self.since_sent < STREAM_PAUSE < self.since_received - self.since_sent
        return is_streamed or (self.received <= 1 and self.since_sent < FIRST_REPLY_PAUSE)


class Network:
    """The network of a process, or with no pid the instance's own."""

    def __init__(self, pid: int = 0) -> None:
        self._folder = f"/proc/{pid or 'self'}"
        self._is_own = not pid

    def listeners(self) -> dict[int, str]:
        found = {each.inode: str(each.port) for each in self.tcp((LISTEN,))}
        found.update({inode: path for inode, path, listens in self._unix() if listens})
        return found

    def connections(self, address: str) -> tuple[Connection, ...]:
        if address.isdigit():
            accepted = list(self.tcp(OPEN, port=int(address)))
            peers = {each.port: each.inode for each in self.tcp(OPEN, remote_port=int(address))} if accepted else {}
            return tuple(Connection(each.may_be_request, peers.get(each.remote_port, 0)) for each in accepted)
        # A Unix socket lists the connections that it has queued or accepted under its own path.
        paths = [path for _, path, listens in self._unix() if not listens]
        return (Connection(),) * sum(
            paths.count(path) for path in set(paths) if path == address or is_same_file(path, address)
        )

    def tcp(self, states: tuple[int, ...], port: int = 0, remote_port: int = 0) -> Iterator[TcpSocket]:
        with self._open_netlink() as kernel:
            for family in (socket.AF_INET, socket.AF_INET6):
                query = struct.pack(
                    "=BBBxI", family, socket.IPPROTO_TCP, WITH_TCP_INFO, sum(1 << state for state in states)
                )
                query += struct.pack("!HH44x", port, remote_port)
                kernel.send(struct.pack("=IHH8x", 16 + len(query), SOCK_DIAG_BY_FAMILY, DUMP_REQUEST) + query)
                for row in read_rows(kernel):
                    state, retries, own, remote = struct.unpack_from("!xBxBHH", row)
                    times = struct.unpack_from("=44xI4xI96xII", read_tcp_info(row))
                    yield TcpSocket(retries, own, *struct.unpack_from("=II4xI", row, 56), remote, *times, state)  # type: ignore[call-arg]

    def _open_netlink(self) -> socket.socket:
        """A socket stays in the network that its thread was in when it was opened."""
        if self._is_own:
            return socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_SOCK_DIAG)
        with open("/proc/self/ns/net") as own, open(self._folder + "/ns/net") as other:
            if LIBC.setns(other.fileno(), 0):
                raise OSError("cannot enter a container's network")
            try:
                return Network()._open_netlink()
            finally:
                LIBC.setns(own.fileno(), 0)

    def _unix(self) -> Iterator[tuple[int, str, bool]]:
        for line in read_text(self._folder + "/net/unix", limit=-1).splitlines():
            row = line.split(None, 7)
            if len(row) == 8 and row[7].startswith("/") and row[4] == "0001":
                yield int(row[6]), row[7], row[3] == UNIX_LISTENING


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
            if kind != SOCK_DIAG_BY_FAMILY:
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
    closed = Network().tcp((FIN_WAIT1, LAST_ACK, CLOSING))
    return sum(each.unsent for each in closed if each.unsent > 1 and each.retries <= 4)


def has_unread_reply_from(port: int) -> bool:
    return any(each.unread for each in Network().tcp(OPEN, remote_port=port))
