"""What the table of processes shows of a real one, which is the process that runs these tests."""

import os
import socket
import unittest
from contextlib import ExitStack

from drain.host.processes import MOST_SOCKETS, ProcessTable
from drain.model.catalog import Catalog


def own_sockets():
    processes, _, _ = ProcessTable(Catalog([])).read(set())
    return next(each for each in processes if each.pid == os.getpid()).files.sockets


def inode(opened):
    return os.fstat(opened.fileno()).st_ino


class OpenFilesTest(unittest.TestCase):
    def test_a_socket_is_seen_behind_hundreds_of_files_as_a_jvms_is_behind_its_jars(self):
        for count in (0, 200, 600):
            with ExitStack() as files:
                for _ in range(count):
                    files.enter_context(open(__file__))
                listener = files.enter_context(socket.socket())
                self.assertIn(inode(listener), own_sockets(), count)

    def test_a_socket_is_seen_after_a_descriptor_that_has_been_closed(self):
        with open(__file__) as file, socket.socket() as listener:
            file.close()
            self.assertIn(inode(listener), own_sockets())

    def test_only_the_first_of_many_connections_are_read(self):
        with ExitStack() as files:
            opened = [files.enter_context(socket.socket()) for _ in range(500)]
            self.assertIn(inode(opened[0]), own_sockets())
            self.assertEqual(len(own_sockets()), MOST_SOCKETS)
