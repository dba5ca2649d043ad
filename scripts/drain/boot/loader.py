"""Runs the program from its packed files. start.sh has unpacked them, and gives this file their text."""

from __future__ import annotations

import gc
import hashlib
import json
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

# These are the parts of the script's own file, and the files of the program, by name.
sections: dict[str, str]
files: dict[str, str]
packed: bytes
decode: Callable[[str], bytes]
unpack: Callable[[bytes], str]


def run_file(path: str, variables: dict[str, Any]) -> None:
    """A package has no file, and a program that is whole has no library."""
    exec(compile(files.get(path, ""), "scripts/" + path, "exec"), variables)


class Importer:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        is_package = name.count(".") < 2
        return ModuleSpec(name, self, is_package=is_package) if name.startswith("drain") else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        run_file(module.__name__.replace(".", "/") + ".py", vars(module))


# Neither the program nor a snapshot is garbage, but by default each would be searched for it again and again.
gc.set_threshold(20000)
settings = json.loads(sections.get("SETTINGS") or unpack(decode(sections["PACKED_SETTINGS"])))
settings.update(exit_codes=json.loads(files[settings["entry"] + ".exits.json"]))
arguments = sys.argv[2:] or sections["PARAMETERS"].split("\n")
run_file("drain/boot/library.py", vars())
sys.meta_path.insert(0, Importer())
from drain.modes.main import main  # noqa: E402

settings.update(checksum=hashlib.sha256(packed).hexdigest(), catalog=json.loads(files["catalog.json"]))
main(settings, arguments)
