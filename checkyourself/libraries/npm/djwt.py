"""JSON web tokens for Deno."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { verify } from 'https://deno.land/x/djwt@v3.0.2/mod.ts'",
    Model("verify", sessions.require, "verify(input.token, key)", "passed:sign-in", is_async=True),
)
