"""POSIX extended regexes, as users and the catalog write them. Python's own dialect differs, so libc matches them."""

from __future__ import annotations

import ctypes
from functools import lru_cache

LIBC = ctypes.CDLL(None)
REG_EXTENDED = 1
# The size of a compiled regex is libc's secret. It is 64 bytes in glibc and musl.
COMPILED_BYTES = 256


@lru_cache(maxsize=None)
def compiled(pattern: str) -> object:
    """Returns None for a pattern that is no extended regex."""
    regex = ctypes.create_string_buffer(COMPILED_BYTES)
    return None if LIBC.regcomp(regex, pattern.encode(), REG_EXTENDED) else regex


@lru_cache(maxsize=20000)
def matches(pattern: str, text: str) -> bool:
    regex = compiled(pattern)
    return regex is not None and not LIBC.regexec(regex, text.encode(errors="replace"), 0, None, 0)
