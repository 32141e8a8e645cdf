"""Conditions as formulas over opaque atoms, so that two versions of one can be compared.

`logic/` asks whether a stranger gets through a condition, and forgets the rest. A formula keeps
every test, understood or not, with helper functions inlined and subqueries flattened into joins.
"""
