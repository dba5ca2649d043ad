"""Runs the program from its packed files. start.sh has unpacked them, and gives this file their text."""

from __future__ import annotations

import bz2
import hashlib
import json
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Callable

# These are the parts of the script's own file, and the files of the program, by name.
sections: dict[str, str]
files: dict[str, str]
packed: bytes
decode: Callable[[str], bytes]


class Importer:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        paths = [name.replace(".", "/") + end for end in (".py", "/__init__.py")]
        found = [path for path in paths if path in files]
        return ModuleSpec(name, self, origin=found[0], is_package=True) if found else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = vars(module)["__spec__"].origin
        exec(compile(files[path], "scripts/" + path, "exec"), vars(module))


settings = json.loads(sections.get("SETTINGS") or bz2.decompress(decode(sections["PACKED_SETTINGS"])))
settings.update(exit_codes=json.loads(files["exit-codes.json"]))
arguments = sys.argv[2:] or sections["PARAMETERS"].split("\n")
# Only the program of an instance that stays has a library.
exec(compile(files.get("drain/boot/library.py", ""), "scripts/drain/boot/library.py", "exec"))
sys.meta_path.insert(0, Importer())
from drain.modes.main import main  # noqa: E402

settings.update(checksum=hashlib.sha256(packed).hexdigest(), catalog=json.loads(files["catalog.json"]))
main(settings, arguments)
