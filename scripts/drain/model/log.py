"""The command's output.

SSM keeps only its first 24,000 characters, so progress stops early and leaves room for the end.
"""

from __future__ import annotations

import os
import re
import sys
import time
from contextlib import suppress

PROGRESS_LIMIT = 14000
REPORT_LIMIT = 20000
OUTPUT_LIMIT = 24000


class Log:
    def __init__(self) -> None:
        self._printed = 0
        self._said: set[str] = set()

    def line(self, text: str, limit: int = REPORT_LIMIT, width: int = 500) -> None:
        if self._printed < limit:
            data = re.sub(r"[\x00-\x1f\x7f]", " ", text[:width]).encode(errors="replace") + b"\n"
            self._printed += len(data)
            # The SSM agent may restart, and take our output with it.
            with suppress(OSError):
                os.write(1, data)

    def progress(self, text: str) -> None:
        self.line(time.strftime("%T ") + text, PROGRESS_LIMIT)

    def report(self, text: str) -> None:
        self.line(time.strftime("%T ") + text)

    def once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self.progress(text)

    def fault(self, error: Exception) -> str:
        """Prints the traceback of an error that the script outlives, once. Returns a few words about it."""
        name = type(error).__name__
        if name not in self._said:
            self._said.add(name)
            sys.excepthook(type(error), error, error.__traceback__)
        return f"{name}: {error}"


log = Log()


def local_time(epoch: float) -> str:
    return time.strftime("%F %T %Z", time.localtime(epoch))
