"""The program that drains an instance. It uses the standard library alone, on Python 3.7 and later.

Imports run downward: modes, wait, act, plan, host, aws, model. Only `host` reads the instance, and only `act` changes
it.
"""
