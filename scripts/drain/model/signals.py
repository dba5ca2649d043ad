"""Signals go by their names, without SIG."""

from __future__ import annotations

import signal

NO_SIGNAL = "none"
NUMBERS = {each.name[3:]: int(each) for each in signal.Signals}


def signal_name(word: object) -> str:
    """Takes a number, or a name with or without SIG."""
    text = str(word).upper().replace("SIG", "")
    return next((name for name, number in NUMBERS.items() if str(number) == text), text)


def mask_has(mask: int, name: str) -> bool:
    return name in NUMBERS and bool(mask >> (NUMBERS[name] - 1) & 1)
