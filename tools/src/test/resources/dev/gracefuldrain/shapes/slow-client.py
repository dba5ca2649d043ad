"""Downloads /big from port 80, slowly or not at all until it is told to finish. Usage: slow-client.py slow|stalled"""
import socket
import sys

import records

connection = socket.socket()
connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
connection.connect(("127.0.0.1", 80))
connection.sendall(b"GET /big HTTP/1.0\r\n\r\n")
pieces = [connection.recv(1024)]
records.run("download", lambda: sys.argv[1] == "slow" and pieces.append(connection.recv(1024)))
while pieces[-1]:
    pieces.append(connection.recv(65536))
print(len(b"".join(pieces).split(b"\r\n\r\n", 1)[1]))
