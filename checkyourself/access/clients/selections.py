"""PostgREST's list of columns, such as `id, author:profiles!inner(name)`."""

from collections.abc import Iterator

from checkyourself.access.clients.query import ANY
from checkyourself.project.regex import Regex

_TOKEN = Regex(r'"[^"]*"|[(),]|[^(),"]+')
_ALIAS = Regex(r"^[^:]+:(?!:)")
_NAME = Regex(r'"([^"]+)"|([\w*]+)')


def selected(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each column, after the tables or keys through which it is embedded."""
    way: list[str] = []
    item = ""
    for token in (*_TOKEN.findall(text or ANY), ","):
        if token not in ("(", ")", ","):
            item += token
            continue
        found = _NAME.search(_ALIAS.sub("", item))
        name, item = (found[1] or found[2]) if found else "", ""
        if token == "(":
            way.append(name)
        elif name:
            yield tuple(way), name
        if token == ")":
            del way[-1:]
