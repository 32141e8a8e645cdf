"""Password hashes."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import bcrypt",
    Model("checkpw", sessions.password, "bcrypt.checkpw(input.password, stored)", "if:token"),
)
