"""A package manager that does not answer is a fault to wait for, and no reason to stop planning."""

import unittest
from unittest.mock import patch

from drain.host.clock import Clock
from drain.host.reader import Reader
from drain.model.catalog import Catalog
from drain.model.snapshot import Question, Snapshot, Topic


class PackagesTest(unittest.TestCase):
    def test_an_rpm_that_hangs_is_noted_and_no_unit_is_taken_for_the_applications(self):
        reader = Reader(Catalog([]), Clock())
        with patch("glob.glob", return_value=[]), patch.object(reader.systemd, "run", side_effect=OSError("no answer")):
            snapshot = reader.answer(Snapshot(0, 1, ()), frozenset([Question(Topic.PACKAGES)]))

        self.assertEqual(snapshot.faults, {"the packages": "no answer"})
        self.assertIsNone(snapshot.packaged_units)
