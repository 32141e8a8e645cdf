"""Which of two roles, or of two permissions, asks for more."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import is_credential_name
from checkyourself.vocabulary.words import Words

# Each ladder starts with what most callers have.
_ROLES = (
    Words("anon(?:ymous)? public any none"),
    Words("guest viewers? readers? read_?only observer"),
    Words("members? users? base basic default contributor customer client"),
    Words("editors? writers? authors? developer operator"),
    Words("moderators? mod managers? staff maintainer"),
    Words(r"(?:is)?admins? administrators?"),
    Words("owners? root super_?(?:admin|user)s?"),
)
_ACTIONS = (
    Words("read view viewer get list see access"),
    Words("create add write update edit change cud set upload download"),
    Words("delete remove destroy manage admin"),
)
HIDDEN = "…"
_SPELT = Regex(r"[A-Za-z]+(?:[-_.: ][A-Za-z]+){0,3}")


def shown(constant: str) -> str:
    """A constant that a check is given may be a password. Only a right's name is ever shown."""
    is_right = ":" in constant or (role_rank(constant), action_rank(constant)) != (None, None)
    is_plain = _SPELT.fullmatch(constant) and not is_credential_name(constant)
    return constant if is_right and is_plain else HIDDEN


def role_rank(name: str) -> int | None:
    return max((step for step, has_word in enumerate(_ROLES) if has_word(name)), default=None)


def is_high(name: str) -> bool:
    """Whether it is an admin's role, or one above that."""
    return any(has_word(name) for has_word in _ROLES[-2:])


def action_rank(name: str) -> int | None:
    return max((step for step, has_word in enumerate(_ACTIONS) if has_word(name)), default=None)


def level_of(name: str) -> int | None:
    return int(name[6:]) if name.startswith("level ") and name[6:].isdigit() else None
