"""The loop, the deadline, and the account of how each thing ended."""
