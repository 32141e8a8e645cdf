"""Checks as they are written: what an edit takes away where the interpreter sees no guard.

The interpreter must trace a test to the caller before it can miss it. An edit shows more: if all
that it does to a function is to ask for less, nothing else has to be understood.
"""
