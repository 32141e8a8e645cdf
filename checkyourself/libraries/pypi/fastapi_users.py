"""Sign-in for FastAPI."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from fastapi_users import FastAPIUsers",
    Middleware(
        "FastAPIUsers.**.current_user",
        Admits.SIGNED_IN,
        "FastAPIUsers(manager, []).current_user(active=True)",
        "passed:sign-in",
    ),
)
