"""A protection that an entry point had in the base, and that the change takes away."""

from typing import NamedTuple

from checkyourself.access import phrases
from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.strength import Fate
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Effect, Site


class Loss(NamedTuple):
    after: Handler
    fate: Fate
    # "guard", "filter" or "rate limit", and what it was, as a noun phrase.
    kind: str
    needed: str
    # Where the base enforced it, and the edit that took it away.
    site: Site
    edit: Edit
    # In the head. None if nothing that the handler does could be seen.
    effect: Effect | None = None
    # Who gets through now, and what stands in its place, if anything.
    gainers: str = "anyone"
    replacement: str = ""
    # Whether strangers, or other tenants, gain something.
    is_grave: bool = False
    # Whether the replacement is an option of the same check.
    is_option: bool = False


def sentence(loss: Loss, plural: bool = False) -> str:
    """What was lost and who gains, to follow an entry point's name."""
    if loss.kind == "rate limit":
        start, now = "had a rate limit.", "Now anyone can try passwords, codes or addresses faster."
    elif loss.kind == "filter" and loss.effect:
        start = f"filtered `{loss.effect.target}` by {loss.needed}."
        now = f"Now {loss.gainers} can {phrases.of_effect(loss.effect)} without that limit."
    else:
        start, now = f"needed {loss.needed}.", f"Now {loss.gainers} can."
    if loss.fate is Fate.UNCONFIRMED:
        needs = "there is" if loss.is_option else "they need" if plural else "it needs"
        has = f"Now {needs} {loss.replacement}, and it" if loss.replacement else "It"
        now = f"{has} could not be confirmed that the same callers are still refused."
    elif loss.fate is Fate.WEAKENED and loss.replacement == loss.needed:
        now = "Now that test lets more callers through."
    elif loss.fate is Fate.WEAKENED:
        now = f"Now {loss.replacement} {'weakens that' if loss.is_option else 'is enough'}."
    return f"{start} {now}"
