"""Puts what was widened into plain words."""

from collections.abc import Sequence

from checkyourself.access.changes.tables.differences import Widening
from checkyourself.access.changes.tables.gains import ANYONE, Fate
from checkyourself.model.wording import listed

_DOING = {
    "read": "reading",
    "insert": "adding to",
    "update": "changing",
    "delete": "deleting from",
    "write": "writing new values to",
    "call": "calling",
}


def by_gravity(found: Widening) -> tuple[int, bool, bool]:
    return -found.fate, found.gainers != ANYONE, found.needed == "a signed-in user"


def alike(widenings: Sequence[Widening]) -> list[Widening]:
    """The worst, and those of which the same can be said."""
    worst = min(widenings, key=by_gravity)
    told = worst.subject, worst.fate, worst.gainers, worst.needed, worst.through
    return [w for w in widenings if (w.subject, w.fate, w.gainers, w.needed, w.through) == told]


def doing(widenings: Sequence[Widening], name: str) -> str:
    """As in "reading and changing `notes`"."""
    verbs = {found.verb for found in widenings}
    acts, through = (
        listed([text for verb, text in _DOING.items() if verb in verbs]),
        widenings[0].through,
    )
    return f"{acts} `{through}` through {name}" if through else f"{acts} {name}"


def sentence(widenings: Sequence[Widening], name: str) -> str:
    same = alike(widenings)
    found, act = same[0], doing(same, name)
    act = act[0].upper() + act[1:]
    because = f", because {found.because}" if found.because else ""
    needs = "" if found.because else found.needs
    if found.fate is Fate.EXTENDED:
        who = f"to whoever meets {needs}" if needs else "more widely"
        return f"{act} is now open {f'to {found.gainers}' if needs == '`true`' else who}{because}."
    before = f"needed {found.needed}" if found.needed else "was closed to some callers"
    if not found.needed and found.gainers and "grant" not in found.because:
        before = "was closed to clients"
    if found.fate is Fate.UNCONFIRMED:
        now = f"Now it needs {needs}" if needs else f"That has changed{because}"
        return f"{act} {before}. {now}, and it could not be confirmed that nobody gains."
    if found.gainers:
        some = f", where {needs}" if needs and found.is_partial else ""
        return f"{act} {before}. Now {found.gainers} can{some}{because}."
    return f"{act} {before}. Now {f'{needs} is enough' if needs else 'less is asked'}{because}."
