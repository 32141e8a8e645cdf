"""Password hashes."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import bcrypt

LIBRARY = Library(
    "import bcrypt from 'bcryptjs'",
    *bcrypt.LIBRARY.models,
)
