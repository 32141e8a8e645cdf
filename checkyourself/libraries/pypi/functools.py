"""Wrappers of functions."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.dataflow.values import External
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import functools",
    Model(
        "lru_cache cache wraps.apply",
        builtins.unchanged,
        "functools.cache(lambda one: one)(input.id)",
        "gives:input",
    ),
    Model(
        "wraps",
        lambda _: External("functools.wraps.apply"),
        "functools.wraps(example)(lambda one: one)(input.id)",
        "gives:input",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "functools.partial", "!guard"),
)
