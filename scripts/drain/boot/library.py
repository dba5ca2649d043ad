"""Adds the library, which is the part of the program that the quiet document has no room for. loader.py runs this file.

A deploy's hook holds the library itself. For a quiet, another document has written it to the instance.
"""

from __future__ import annotations

import hashlib
import os
import sys
from pathlib import Path
from typing import Any, Callable, NoReturn

KEPT_SCRIPT = "/run/graceful-drain/@quiet/script"

sections: dict[str, str]
files: dict[str, str]
settings: dict[str, Any]
arguments: list[str]
decode: Callable[[str], bytes]
unpack: Callable[[bytes], str]


def read_library(checksum: str) -> bytes | None:
    try:
        digits = sections.get("LIBRARY") or Path("/run/graceful-drain/@program", checksum).read_text()
        library = decode(digits.strip())
    except (OSError, ValueError, OverflowError):
        return None
    return library if hashlib.sha256(library).hexdigest() == checksum else None


def end(outcome: str, detail: str) -> NoReturn:
    print(f"outcome: {outcome}: {detail}")
    sys.exit(0 if arguments[0] == "predeploy" else settings["exit_codes"][outcome])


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


library = read_library(files["library.sha256"].strip()) or end_without_library()
files.update(dict(each.split("\n", 1) for each in unpack(library).split("\f")))
