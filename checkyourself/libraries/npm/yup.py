"""Schemas."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import zod

LIBRARY = Library(
    "import * as z from 'yup'",
    *zod.LIBRARY.models,
)
