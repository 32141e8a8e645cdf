"""Express's own middleware."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import express from 'express'",
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "express.urlencoded()", "!guard"),
)
