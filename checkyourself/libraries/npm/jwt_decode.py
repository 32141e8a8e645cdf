"""Reads a token without verifying it."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { jwtDecode } from 'jwt-decode'",
    Model("default jwtDecode", sessions.decode, "jwtDecode(input.token)", "unverified-token"),
)
