"""Imports run downward. Only `host` reads the instance, only `act` changes it, and `plan` does neither."""

import ast
import re
import unittest
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "drain"
MAY_IMPORT = {
    "modes": {"wait", "act", "plan", "host", "aws", "model"},
    "wait": {"act", "plan", "host", "model"},
    "act": {"plan", "host", "model"},
    "plan": {"model"},
    "host": {"model"},
    "aws": {"model"},
    "model": set(),
}
PURE_MODULES = {"__future__", "enum", "functools", "re", "typing"}
READS = r"open|os\.(listdir|scandir|walk|readlink|stat|path\.(exists|is\w+|get\w+))|(glob|subprocess|socket)\.\w+"
CHANGES = (
    r"os\.(kill\w*|remove|rmdir|makedirs|replace|system|chmod|symlink)|shutil\.\w+|subprocess\.(Popen|call)|\w+\.write"
)


def modules(*layers):
    return [(path, ast.parse(path.read_text())) for layer in layers for path in sorted((PACKAGE / layer).glob("*.py"))]


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def dotted(node):
    return f"{dotted(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def calls(pattern, *layers):
    found = (
        (path, dotted(node.func))
        for path, tree in modules(*layers)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
    )
    return [f"{path.name}: {name}" for path, name in found if re.fullmatch(pattern, name)]


class LayersTest(unittest.TestCase):
    def test_imports_run_downward(self):
        for layer, below in MAY_IMPORT.items():
            for path, tree in modules(layer):
                used = {name.split(".")[1] for name in imports(tree) if name.startswith("drain.")}
                self.assertLessEqual(used, below | {layer}, path)

    def test_no_modules_import_each_other_in_a_ring(self):
        left = {f"drain.{path.parent.name}.{path.stem}": set(imports(tree)) for path, tree in modules(*MAY_IMPORT)}
        for _ in list(left):
            left = {name: used for name, used in left.items() if used & set(left)}
        self.assertEqual(left, {})

    def test_the_plan_has_no_way_to_the_instance_the_clock_or_the_log(self):
        for path, tree in modules("plan"):
            self.assertLessEqual({name for name in imports(tree) if not name.startswith("drain.")}, PURE_MODULES, path)
            self.assertNotIn("drain.model.log", set(imports(tree)), path)
        self.assertEqual(calls("print|.*LIBC.*", "plan"), [])

    def test_only_host_and_act_reach_the_instance(self):
        self.assertEqual(calls(READS, "modes", "wait", "plan", "aws", "model"), [])
        self.assertTrue(calls(READS, "host"))

    def test_only_act_changes_it(self):
        allowed = ("state.write", "log.py: os.write")
        self.assertEqual(
            [each for each in calls(CHANGES, *set(MAY_IMPORT) - {"act"}) if not each.endswith(allowed)], []
        )
        self.assertTrue(calls(CHANGES, "act"))
        for path, _ in modules("host"):
            self.assertNotRegex(
                path.read_text(),
                r'O_WRONLY|O_RDWR|open\([^)]*"[wax]|"(stop|start|restart|daemon-reload)"|/update',
                path,
            )
