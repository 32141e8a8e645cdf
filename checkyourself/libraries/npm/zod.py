"""Schemas."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import schemas

LIBRARY = Library(
    "import { z } from 'zod'",
    Model("**", schemas.builder, "z.object({ id: z.string() })", "gives:Schema"),
)
