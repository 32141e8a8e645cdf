"""Tokens for Django REST framework. Making one from text verifies it."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "from rest_framework_simplejwt.tokens import AccessToken",
    Model("tokens.*Token", sessions.require, "AccessToken(input.token)", "passed:sign-in"),
    Model("tokens.*Token.for_user", minting.signed, "AccessToken.for_user(user)", "gives:minted"),
)
