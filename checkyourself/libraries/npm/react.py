"""React on the server."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { cache } from 'react'",
    Model("cache", builtins.unchanged, "cache((id) => id)(input.id)", "gives:input"),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "cache", "!guard"),
)
