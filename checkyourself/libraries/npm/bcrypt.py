"""Password hashes."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import bcrypt from 'bcrypt'",
    Model(
        "compare",
        sessions.password,
        "bcrypt.compare(input.password, hash)",
        "if:token",
        is_async=True,
    ),
    Model("compareSync", sessions.password, "bcrypt.compareSync(input.password, hash)", "if:token"),
)
