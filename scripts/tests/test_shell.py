"""What the plan takes from a shell's script."""

import unittest

from drain.plan.shell import Loop, read_script

LOOPS = {
    'echo "takes a while to run"; job': Loop.NONE,
    "echo takes a while to run # until done\njob": Loop.NONE,
    "cat <<END\nwhile true; do\nEND\njob": Loop.NONE,
    "for name in a b; do job $name; done": Loop.NONE,
    "echo $# ${#list}; for ((;;)); do job; done": Loop.ENDLESS,
    "while :\ndo\n  job\ndone": Loop.ENDLESS,
    "until false; do job; done": Loop.ENDLESS,
    "while true; do job || break; done": Loop.CONDITIONAL,
    'retry() { while true; do "$@" && return; done; }; retry job': Loop.CONDITIONAL,
    "log() { [ -t 1 ] || return; }; while true; do job; done": Loop.ENDLESS,
    "until job; do sleep 1; done": Loop.CONDITIONAL,
    'job; exec bash "$0"': Loop.CONDITIONAL,
    "while [ $n -lt 3 ]; do job; done": Loop.LIST,
    "echo 'it never ends": Loop.NONE,
}


class ShellTest(unittest.TestCase):
    def test_a_loop_is_known_by_its_keyword_and_not_by_its_text(self):
        self.assertEqual(LOOPS, {text: read_script(text, False).loop for text in LOOPS})

    def test_only_a_loop_with_nothing_else_to_do_repeats_one_program(self):
        self.assertTrue(
            read_script("cd /; while true; do job >log 2>&1 || true; sleep 1; done", False).repeats_one_program
        )
        self.assertFalse(read_script("while true; do job; acknowledge; done", False).repeats_one_program)
        self.assertFalse(read_script("while true; do job; done; upload", False).repeats_one_program)

    def test_a_loop_in_the_background_does_not_keep_its_script_from_ending(self):
        self.assertFalse(read_script("while true; do touch alive; done & trap 'kill $!' EXIT; job", False).never_ends)
        self.assertTrue(read_script("main() { while true; do job; done; }; main", False).never_ends)
        self.assertTrue(read_script("while true; do job; done &", False).never_ends)

    def test_a_trap_shows_what_it_catches_and_what_it_sends(self):
        script = read_script("trap 'kill -s QUIT $child' SIGTERM 2; job & wait", False)
        self.assertEqual(({"TERM", "INT"}, {"QUIT"}), (script.trapped, script.sent))
