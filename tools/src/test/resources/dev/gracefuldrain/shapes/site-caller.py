"""Keeps asking for the site's page, and notes the status of each answer."""
import socket
import time

import records

while True:
    try:
        with socket.create_connection(("127.0.0.1", 80), timeout=30) as site:
            site.sendall(b"GET /records.py HTTP/1.0\r\n\r\n")
            status = site.makefile().read().split()[1]
    except (OSError, IndexError):
        status = "none"
    records.note("answers", status)
    time.sleep(0.3)
