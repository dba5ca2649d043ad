"""Adds the library, which is the part of the program that a document has no room for. loader.py runs this file.

A deploy's hook holds the library itself. For a quiet or a termination, another document writes it to the instance.
"""

from __future__ import annotations

import hashlib
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, Callable, NoReturn

KEPT_SCRIPT = "/run/graceful-drain/@quiet/script"
# The agent runs five commands at once, so the library's may have to wait for its turn.
ARRIVAL_SECONDS = 30

sections: dict[str, str]
files: dict[str, str]
settings: dict[str, Any]
arguments: list[str]
decode: Callable[[str], bytes]
unpack: Callable[[bytes], str]


def read_library() -> bytes | None:
    checksum = files["library.sha256"].strip()
    try:
        digits = sections.get("LIBRARY") or Path("/run/graceful-drain/@program", checksum).read_text()
        library = decode(digits.strip())
    except (OSError, ValueError, OverflowError):
        return None
    return library if hashlib.sha256(library).hexdigest() == checksum else None


def end(outcome: str, detail: str) -> NoReturn:
    print(f"outcome: {outcome}: {detail}")
    sys.exit(settings["exit_codes"][outcome])


def await_library() -> bytes:
    """The dispatcher sends both commands together. A probe writes nothing, so it is sent alone."""
    if arguments[-2] == "probe":
        end("probe-failed", "the stack's lines leave no room for the probe; move them into a script")
    for _ in range(ARRIVAL_SECONDS * 10):
        library = read_library()
        if library:
            return library
        time.sleep(0.1)
    # This is no outcome, so the dispatcher sends both again.
    sys.exit("Nothing was touched: the rest of the program has not come in its own document, which needs room in /run")


def end_without_library() -> NoReturn:
    if arguments[0] == "resume":
        if not os.path.exists(KEPT_SCRIPT):
            end("not-quiet", "there was nothing to resume")
        # The script that began the quiet may be of another version, whose library is still here.
        if not os.path.samefile(sys.argv[1], KEPT_SCRIPT):
            os.execv("/bin/bash", ["/bin/bash", "-p", KEPT_SCRIPT, "resume"])
    document = sections.get("LIBRARY_DOCUMENT")
    cure = f"send the document {document} first, which needs room in /run" if document else "generate this hook again"
    end("refused", f"nothing was touched: a part of the program is missing or damaged; {cure}")


is_staying = settings["entry"].endswith("stay")
if is_staying and arguments[0] == "predeploy":
    # A hook that fails would fail its deploy.
    settings["exit_codes"] = defaultdict(int, fault=0)
library = (read_library() or end_without_library()) if is_staying else await_library()
files.update(dict(each.split("\n", 1) for each in unpack(library).split("\f")))
