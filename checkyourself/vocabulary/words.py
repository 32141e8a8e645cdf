"""The one way in which names are matched: by their words, however they are spelt."""

from functools import lru_cache

from checkyourself.project.regex import Regex

_BOUNDARY = Regex(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+")


@lru_cache(maxsize=2**14)
def snake(name: str) -> str:
    """Any spelling of a name, in lower case with underscores: "x-API-key" is "x_api_key"."""
    return _BOUNDARY.sub("_", name).strip("_").lower()


def one_of(*lists: str) -> str:
    """A pattern for any entry of these lists. Spaces part the entries, and each is a pattern."""
    return f"(?:{'|'.join(' '.join(lists).split())})"


class Words:
    """A test for whole words anywhere in a name. `^` and `$` tie an entry to its start or end."""

    def __init__(self, *lists: str, form: str = "(?:^|_){}(?:_|$)") -> None:
        self._pattern = Regex(form.format(one_of(*lists)))

    def __call__(self, name: str) -> bool:
        return _has_words(self._pattern, name)


def whole(*lists: str) -> Words:
    """An entry is the whole name."""
    return Words(*lists, form="^{}$")


def ending(*lists: str) -> Words:
    """An entry is the name's last words, which say what kind of thing it is."""
    return Words(*lists, form="(?:^|_){}$")


def containing(*lists: str) -> Words:
    """An entry may be part of a word, as in `superadmin`."""
    return Words(*lists, form="{}")


@lru_cache(maxsize=2**15)
def _has_words(pattern: Regex[str], name: str) -> bool:
    return pattern.search(snake(name)) is not None
