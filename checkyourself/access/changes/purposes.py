"""One right in another's place, where no ladder of names puts the two in order.

A right that is named for what an entry point does is its own. One that the app already uses, and
that is named for something else, is held by those who do that other thing.
"""

from collections.abc import Iterable

from checkyourself.languages.files import is_shipped
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import ranks
from checkyourself.vocabulary.rights import is_admin_name
from checkyourself.vocabulary.words import snake

_FILLERS = frozenset("is has can api v1 the to of in by id not permission role scope".split())


def is_for_other_work(
    old: Iterable[str], new: Iterable[str], purpose: Iterable[str], is_isolated: bool = False
) -> bool:
    """`is_isolated` says that like entry points keep the old right, so that it is no migration."""
    before, after, own = _stems(old), _stems(new), _stems(purpose)
    lost, gained = before - after, after - before
    if gained & own or any(map(is_admin_name, gained)) or _is_higher(gained, lost):
        return False
    return bool(lost & own) or (is_isolated and any(map(is_admin_name, lost)))


def is_used(project: Project, word: str) -> bool:
    """A plain word is in most code, so it counts only as a whole string."""
    marks = ("'", '"') if word.isalpha() and word.islower() else ("",)
    paths = (path for mark in marks for path in project.holding(f"{mark}{word}{mark}", CODE))
    return any(is_shipped(project, path) for path in paths)


def is_retired(base: Project, head: Project, names: Iterable[str]) -> bool:
    """A rule whose class the change deletes was merged into another. No slip does that."""
    return any(base.holding(f"class {name}", CODE) and not is_used(head, name) for name in names)


def is_for_this_work(right: Iterable[str], purpose: Iterable[str]) -> bool:
    return not _stems(right).isdisjoint(_stems(purpose))


def _is_higher(gained: set[str], lost: set[str]) -> bool:
    for rank, usual in ((ranks.role_rank, "member"), (ranks.action_rank, "update")):
        now, then = (
            [step for word in words if (step := rank(word)) is not None] for words in (gained, lost)
        )
        if now and max(now) > max(then, default=rank(usual) or 0):
            return True
    return False


def _stems(names: Iterable[str]) -> set[str]:
    words = {word for name in names for word in snake(name).split("_")}
    return {
        word if word.endswith("ss") else word.removesuffix("s") for word in words - _FILLERS
    } - {""}
