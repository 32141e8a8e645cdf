"""Whether the waivers that an event's change adds count."""

from checkyourself.engine.advisories import Source
from checkyourself.engine.requests import terms
from checkyourself.github.event import Event
from checkyourself.github.publishing import Publisher
from checkyourself.github.sides import Sides, change_at
from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.errors import UserError
from checkyourself.source.remote import Mirror

_AGAIN = "Review them, then remove the label and apply it again."
_UNKNOWN = (
    f"The pull request has the label `{WAIVER_LABEL}`, but which waivers it had when it got the "
    f"label could not be established, so none counts. {_AGAIN}"
)


def approval(
    event: Event, mirror: Mirror, sides: Sides, publisher: Publisher, deep: bool, advisories: Source
) -> tuple[bool, str]:
    """The answer and, where a label is there and is not enough, why."""
    if not (event.pull_request and sides.comparison):
        # What reaches the default branch or a merge queue has been through review.
        return event.name == "merge_group" or event.pushes_default_branch, ""
    labelled = publisher.labelled_head(event.pull_request)
    if not labelled:
        return False, "" if labelled is None else _UNKNOWN
    if labelled == sides.branch and sides.is_branch:
        return True, ""
    try:
        earlier = change_at(mirror, sides, labelled)
        approved = terms(earlier, deep, advisories) if earlier else None
    except UserError:  # That commit's config is broken, or it cannot be fetched.
        approved = None
    if approved is None:
        return False, _UNKNOWN
    if terms(sides.comparison, deep, advisories) <= approved:
        return True, ""
    return False, (
        f"The label `{WAIVER_LABEL}` was given at {labelled[:7]}. The waivers, or what they cover, "
        f"have changed since, so none counts. {_AGAIN}"
    )
