"""Shows that the program in a document or a script is the source beside this file.

Usage: python3 verify.py FILE...

The packed files must have the syntax tree and the line numbers of their sources. Only docstrings may differ.
"""

from __future__ import annotations

import ast
import base64
import bz2
import hashlib
import json
import re
import sys
from pathlib import Path

SOURCE = Path(__file__).parent


def shape(text: str) -> list[object]:
    tree = ast.parse(text)
    docstrings = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)) and ast.get_docstring(node) is not None:
            node.body[0] = ast.Pass()
            docstrings.add(node.body[0])
    return [ast.dump(tree), *(getattr(node, "lineno", 0) for node in ast.walk(tree) if node not in docstrings)]


def agrees(name: str, packed: str) -> bool:
    source = (SOURCE / name).read_text(encoding="utf-8")
    return shape(packed) == shape(source) if name.endswith(".py") else packed == source


def verify(path: Path) -> bool:
    script = path.read_text(encoding="utf-8")
    if path.suffix == ".json":
        script = "\n".join(json.loads(script)["mainSteps"][0]["inputs"]["runCommand"])
    sections = dict(re.findall(r"(?ms)^: <<.END\t(\w+).\n(.*?)\nEND\t\1$", script))
    packed = base64.b85decode(sections["PROGRAM"].replace(".", "{"))
    files = dict(each.split("\n", 1) for each in bz2.decompress(packed).decode().split("\f"))
    different = [name for name, text in files.items() if not agrees(name, text)]
    verdict = "DIFFERS in " + ", ".join(different) if different else f"agrees with the source in {len(files)} files"
    print(f"{path}: sha256 {hashlib.sha256(packed).hexdigest()} {verdict}")
    return not different


if __name__ == "__main__":
    verdicts = [verify(Path(each)) for each in sys.argv[1:]]
    sys.exit(not all(verdicts) if verdicts else __doc__)
