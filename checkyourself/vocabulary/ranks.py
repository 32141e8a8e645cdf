"""Which of two roles, or of two permissions, asks for more."""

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


def role_rank(name: str) -> int | None:
    return max((step for step, has_word in enumerate(_ROLES) if has_word(name)), default=None)


def action_rank(name: str) -> int | None:
    return max((step for step, has_word in enumerate(_ACTIONS) if has_word(name)), default=None)


def level_of(name: str) -> int | None:
    return int(name[6:]) if name.startswith("level ") and name[6:].isdigit() else None
