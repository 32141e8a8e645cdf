"""Readers of a request's body."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import requests

LIBRARY = Library(
    "import { buffer, run } from 'micro'",
    Model("buffer json text", requests.raw_body, "buffer(request)", "gives:input"),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "run", "!guard"),
)
