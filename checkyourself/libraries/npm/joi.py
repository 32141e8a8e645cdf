"""Schemas."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import zod

LIBRARY = Library(
    "import z from 'joi'",
    *zod.LIBRARY.models,
)
