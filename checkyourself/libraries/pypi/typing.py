"""Marks for type checkers."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model

LIBRARY = Library(
    "import typing",
    Model("cast", lambda call: call.argument(1), "typing.cast(str, input.name)", "gives:input"),
    Middleware("**", Admits.ANYONE, "typing.final", "!guard"),
)
