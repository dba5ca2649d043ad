"""Hides the real module, so that a worker keeps its command line."""
raise ImportError
