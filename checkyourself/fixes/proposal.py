"""An edit that has not been checked yet."""

from collections.abc import Mapping
from typing import NamedTuple

from checkyourself.model.finding import Remedy


class Proposal(NamedTuple):
    summary: str
    # The whole new text of each file, with `\n` line ends.
    texts: Mapping[str, str] = {}
    caveat: str = ""
    # SQL for the migration, in place of any text.
    remedy: Remedy | None = None


# A proposal, or the reason why there is none.
Offer = Proposal | str


def of_remedy(remedy: Remedy) -> Offer:
    if remedy.obstacle or not remedy.statements:
        return remedy.obstacle or "No change to its policies or grants would close it."
    return Proposal(remedy.summary, {}, remedy.caveat, remedy)
