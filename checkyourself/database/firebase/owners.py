"""The field that says whose a document is, as the rules of its own path have it."""

from checkyourself.database.firebase.rulesets import Ruleset
from checkyourself.database.firebase.terms import Term

_STORED = ("resource.data.", "resource.metadata.")


def owner_fields(ruleset: Ruleset, path: str) -> list[str]:
    """Each that some rule there compares with the caller's id, as a field of the stored one."""
    terms = (t for allow in ruleset.allows if allow.path == path for t in allow.condition.walk())
    pairs = (term.args for term in terms if term.kind == "op" and term.value in ("==", "==="))
    others = (b for pair in pairs for a, b in (pair, pair[::-1]) if a.dotted.endswith("auth.uid"))
    return sorted(set(filter(None, map(_stored, others))))


def _stored(term: Term) -> str:
    name = term.dotted.removeprefix("request.")
    if name.startswith(_STORED):
        return name
    child = term.args[0] if term[:2] == ("method", "val") else None
    if child and child[:2] == ("method", "child") and child.args[0].dotted in ("data", "newData"):
        return f"data.child({child.args[1].value!r}).val()" if child.args[1:] else ""
    return ""
