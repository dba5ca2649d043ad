"""What a shell will do next, where watching it would show that too late: it would have begun another job by then.

The script is split into commands, as a shell does. Only its keywords, `trap`, `kill` and `sleep` mean anything here.
"""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from drain.model.signals import signal_name

HERE_DOCUMENT = r"""(?s)(?<!<)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?\n\s*\1(?=\n|$)"""
TOKEN = r"""#.*|\(\(.*?\)\)|(?:\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|[<>]&|&>|[^\s;&|()'"\\])+|&&|\|\||[;&|()\n]"""
OPERATORS = ("&", "|", "&&", "||", "(", ")")
KEYWORDS = ("while", "until", "do", "done", "if", "then", "else", "elif", "fi", "{", "}")
ALWAYS = (["true"], [":"], ["[", "1", "]"], ["((1))"])


class Loop(IntEnum):
    NONE = 0
    # It runs until something happens, which may be never.
    CONDITIONAL = 1
    # It counts or reads a file, so what it has not begun yet is in no queue.
    LIST = 2
    ENDLESS = 3


class Script(NamedTuple):
    loop: Loop
    # All that is left is to run one program again and again, perhaps with a pause between.
    repeats_one_program: bool
    has_background: bool
    # It has an endless loop, and starts nothing outside it that the loop would leave behind.
    restarts_all: bool
    # It has an endless loop, which is not one that runs in the background beside its work.
    never_ends: bool
    # A sleep with one of these arguments ends a round of the only loop, so it is no part of a job.
    rests: frozenset[str]
    trapped: frozenset[str]
    sent: frozenset[str]
    # It runs text that cannot be read here.
    is_partial: bool


def split_commands(text: str) -> list[list[str]]:
    """Keywords and operators are commands of one word."""
    commands: list[list[str]] = [[]]
    for token in re.findall(TOKEN, re.sub(HERE_DOCUMENT, r"\2", text).replace("\\\n", " ")):
        if token in OPERATORS or (token in KEYWORDS and not commands[-1]):
            commands += [[token], []]
        elif token in ";\n" or token[0] == "#":
            commands.append([])
        else:
            commands[-1].append(token)
    return [each for each in commands if each]


def classify_loop(command: list[str], condition: list[str], reads_a_file: bool) -> Loop:
    if command[0] == "for" and re.fullmatch(r"\(\([^;]*;\s*;.*", command[-1]):
        return Loop.ENDLESS
    if command not in (["while"], ["until"]):
        return Loop.NONE
    if (condition in ALWAYS or condition[0] == "sleep") if command == ["while"] else condition == ["false"]:
        return Loop.ENDLESS
    counts = condition[0].startswith("((") or {"-lt", "-le", "-gt", "-ge"} & set(condition)
    return Loop.LIST if counts or ("read" in condition and reads_a_file) else Loop.CONDITIONAL


def sent_signal(command: list[str]) -> str:
    options = [word for word in command[1:3] if word != "-s"]
    return signal_name(options[0].lstrip("-") or "TERM") if options and command[1][0] == "-" else "TERM"


@lru_cache(maxsize=1000)
def read_script(text: str, reads_a_file: bool) -> Script:
    commands = split_commands(text)
    pairs = list(zip(commands, [*commands[1:], [""]]))
    loops = [kind for kind in (classify_loop(*pair, reads_a_file) for pair in pairs) if kind]
    loop = max(loops, default=Loop.NONE)
    exits = (commands[:place] for place, each in enumerate(commands) if each[0] in ("break", "return"))
    if loop is Loop.ENDLESS and any(before.count(["do"]) > before.count(["done"]) for before in exits):
        loop = Loop.CONDITIONAL
    if commands and commands[-1][0] == "exec" and re.search(r"\$\{?(0|BASH_SOURCE)", " ".join(commands[-1])):
        loop = max(loop, Loop.CONDITIONAL)
    body = commands[max((place for place, each in enumerate(commands) if each == ["do"]), default=0) + 1 :]
    work = [each for each in body if each[0] not in ("sleep", "&", "||", "true", ":", "done")]
    traps = [each for each in commands if each[0] == "trap" and each[2:]]
    everything = commands + [inner for each in traps for inner in split_commands(each[1].strip("'\""))]
    ends_a_round = ("do", "done", "fi", "else", "continue", "}")
    rests = [each[-1] for each, following in pairs if each[0] == "sleep" and following[0] in ends_a_round]
    is_endless, has_background = loop is Loop.ENDLESS, ["&"] in commands
    return Script(
        loop=loop,
        repeats_one_program=is_endless and len(loops) == 1 and len(work) <= 1 and body[-1:] == [["done"]],
        has_background=has_background,
        restarts_all=is_endless and not has_background and (bool(work) or len(loops) > 1),
        never_ends=is_endless and (not has_background or ["done"] in commands[-2:]),
        rests=frozenset("$" if "$" in each else each for each in rests if len(loops) == 1),
        trapped=frozenset("$" if "$" in word else signal_name(word) for each in traps for word in each[2:]),
        sent=frozenset(sent_signal(each) for each in everything if each[0] in ("kill", "pkill")),
        is_partial=not commands or any(each[0] in ("eval", "source", ".") for each in commands),
    )
