"""Runs one mode, and ends with its outcome's line and exit code."""

from __future__ import annotations

import os
from importlib import import_module
from typing import Any

from drain.act.processes import take_own_name
from drain.model.log import OUTPUT_LIMIT, log
from drain.model.regex import LIBC
from drain.model.settings import read_settings

LC_ALL = 6


def main(data: dict[str, Any], arguments: list[str]) -> None:
    # A pattern means the same on every instance.
    LIBC.setlocale(LC_ALL, b"C")
    take_own_name()
    settings = read_settings(data)
    try:
        name, detail = import_module(settings.entry).run(settings, arguments)
    except Exception as error:
        # With this code the dispatcher sends another command, which takes over.
        log.fault(error)
        os._exit(settings.exit_codes.get("fault", 1))
    log.line(f"outcome: {name}" + (detail and f": {detail}"), OUTPUT_LIMIT, width=1500)
    os._exit(settings.exit_codes[name])
