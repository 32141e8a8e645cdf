"""Which rules apply at a path."""

from collections.abc import Iterator

from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.rulesets import Ruleset
from checkyourself.project.regex import Regex

_WILDCARD = Regex(r"\{[^}=]*")
ANY, REST = "{}", "{**}"
# A path's segments, with `ANY` and `REST` for its wildcards.
Shape = tuple[str, ...]
# The positions in a shape that each of a rule's wildcards stands for.
Bindings = dict[str, range]


def shape_of(path: str) -> Shape:
    parts = filter(None, path.split("/"))
    return tuple(REST if p.endswith("**}") else ANY if p.startswith("{") else p for p in parts)


def place_of(ruleset: Ruleset, allow: Allow) -> str:
    """The service and path, without the names of wildcards."""
    return f"{ruleset.service} {_WILDCARD.sub('{', allow.path)}"


def paths_of(ruleset: Ruleset) -> dict[Shape, Allow]:
    """The first rule of each path."""
    found: dict[Shape, Allow] = {}
    for allow in ruleset.allows:
        found.setdefault(shape_of(allow.path), allow)
    return found


def allows_at(ruleset: Ruleset, path: str) -> Iterator[tuple[Allow, Bindings]]:
    """The rules that apply to all of a path. Those of the Realtime Database cascade."""
    target = shape_of(path)
    below = ["{=**}"] if ruleset.service == "Realtime Database" else []
    for allow in ruleset.allows:
        pattern = [part for part in allow.path.split("/") if part] + below
        if (bindings := _matched(pattern, target, 0)) is not None:
            yield allow, bindings


def _matched(pattern: list[str], target: Shape, at: int) -> Bindings | None:
    if not pattern:
        return {} if at == len(target) else None
    part, *rest = pattern
    if part.endswith("**}"):
        ends = range(len(target), at - 1, -1)
    elif at < len(target) and (target[at] == part or (part[0] == "{" and target[at] != REST)):
        ends = range(at + 1, at + 2)
    else:
        return None
    for end in ends:
        if (bindings := _matched(rest, target, end)) is not None:
            name = part.strip("{}").partition("=")[0]
            return bindings | {name: range(at, end)} if part[0] == "{" else bindings
    return None
