"""Sign-ins on a server that accept a password which is written in the code."""

from collections.abc import Iterator

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.operations import serves_users
from checkyourself.frameworks.flows import origins
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import chain_of, last_name, literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.vocabulary import secrets

PASSWORD_WORDS = Keywords(
    "password =",
    "password==",
    "password !=",
    "password!=",
    "senha =",
    "senha !=",
    "pwd =",
    ignore_case=True,
)
_COMPARES = sign(r"(?i)\b(password|senha|pwd)~[=!]==?~[\w\x22']")
_SHORTEST = 3


def accepted_passwords(project: Project, path: str) -> Iterator[tuple[Location, str]]:
    """`name === "admin" && password === "..."` on a server."""
    if not _COMPARES.search(project.text(path)) or not serves_users(project, path):
        return
    if file_info(project, path).ships_to_browser or file_info(project, path).is_in_interface:
        return
    for name in near(project, path, _COMPARES):
        test = name.around(Op.COMPARE)
        whole = test.holder(Op.NOT) or test if test else None
        joint = whole.holder(Op.AND, Op.OR) if whole else None
        if test is None or joint is None or test.text != "==" or runs_only_in_development(test):
            continue
        literal = _written_at(test.part(1))
        text = literal_of(literal) or ""
        logins = (one for one in joint.walk() if one.op is Op.COMPARE and one != test)
        if is_usable(text) and any(_names_login(one) for one in logins):
            yield literal.location, text


def _written_at(code: Cursor) -> Cursor:
    """Where its value is written, if it can have only one."""
    found = origins(code, callers=False)
    return found[0].code if len(found) == 1 else code


def _names_login(test: Cursor) -> bool:
    names = (last_name(step) for step in chain_of(test.part(0)))
    return any(map(secrets.is_identity_field, names)) and bool(
        literal_of(_written_at(test.part(1)))
    )


def is_usable(text: str) -> bool:
    return len(text) >= _SHORTEST and " " not in text and not secrets.is_blank_password(text)
