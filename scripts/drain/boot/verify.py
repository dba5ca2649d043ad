"""Shows that the program in a document or a script is the source beside this file.

Usage: python3 verify.py FILE...

The packed files must have the syntax tree and the line numbers of their sources. Only docstrings may differ.
A program that comes in two parts names the checksum of its library in library.sha256.
"""

from __future__ import annotations

import ast
import bz2
import hashlib
import json
import re
import sys
from functools import reduce
from pathlib import Path

SOURCE = Path(__file__).parent
DIGITS = "".join(chr(each) for each in range(ord("!"), ord("~") + 1) if chr(each) not in '"\\')


def decode(text: str) -> bytes:
    """Each 27 digits of base 92 are 22 bytes. A space means nothing."""
    digits = [DIGITS.index(each) for each in text.replace(" ", "")]
    words = (
        reduce(lambda number, digit: number * 92 + digit, digits[at : at + 27]) for at in range(0, len(digits), 27)
    )
    return b"".join(word.to_bytes(22, "big") for word in words)


def unpack(packed: bytes) -> str:
    """Byte 1 stands before a capital letter, and byte 2 before a word in capitals."""
    return re.sub("\1.|\2[a-z_]+", lambda marked: marked[0][1:].upper(), bz2.decompress(packed).decode())


def shape(text: str) -> list[object]:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)) and ast.get_docstring(node) is not None:
            del node.body[0]
    return [ast.dump(tree), *(getattr(node, "lineno", 0) for node in ast.walk(tree))]


def agrees(name: str, packed: str) -> bool:
    source = (SOURCE / name).read_text(encoding="utf-8")
    return shape(packed) == shape(source) if name.endswith(".py") else packed == source


def verify(path: Path) -> bool:
    script = path.read_text(encoding="utf-8")
    if path.suffix == ".json":
        script = "\n".join(json.loads(script)["mainSteps"][0]["inputs"]["runCommand"])
    sections = dict(re.findall(r"(?ms)^: <<.END\t(\w+).\n(.*?)\nEND\t\1$", script))
    verdicts = [verify_part(path, name, sections[name]) for name in ("PROGRAM", "LIBRARY") if name in sections]
    if not verdicts:
        print(f"{path}: holds no program")
    return bool(verdicts) and all(verdicts)


def verify_part(path: Path, part: str, digits: str) -> bool:
    packed = decode(digits)
    checksum = hashlib.sha256(packed).hexdigest()
    files = dict(each.split("\n", 1) for each in unpack(packed).split("\f"))
    different = [name for name, text in files.items() if not agrees(name, text)]
    if part == "LIBRARY" and not agrees("library.sha256", checksum + "\n"):
        different.append("library.sha256")
    verdict = "DIFFERS in " + ", ".join(different) if different else f"agrees with the source in {len(files)} files"
    print(f"{path}: sha256 {checksum} {verdict}")
    return not different


if __name__ == "__main__":
    verdicts = [verify(Path(each)) for each in sys.argv[1:]]
    sys.exit(not all(verdicts) if verdicts else __doc__)
