"""The words for "Before you deploy", and for the advisories that a result rests on."""

from collections import Counter
from collections.abc import Callable, Sequence

from checkyourself.model.advisory import BUILT_IN, AdvisoryData
from checkyourself.model.release import ReleaseItem, Topic
from checkyourself.model.wording import counted

RELEASE_TITLE = "Before you deploy"
_NOUNS = {
    Topic.DEPENDENCY: ("dependency", "dependencies"),
    Topic.TEST: ("deleted test file",),
    Topic.WORKFLOW: ("deleted workflow",),
}


def topic_tally(items: Sequence[ReleaseItem]) -> str:
    counts = Counter(item.topic for item in items)
    return ", ".join(counted(n, *_NOUNS.get(topic, (topic,))) for topic, n in counts.items())


def advisory_sentence(data: Sequence[AdvisoryData], show: Callable[[str], str] = str) -> str:
    """Empty where there is no version to check. `show` makes a path fit for the page."""
    parts = [
        f"{one.records:,} built-in advisories of {one.date}"
        if one.source == BUILT_IN
        else f"{one.records:,} in {show(one.source)} of {one.date or 'no date'}"
        for one in data
    ]
    return f"Dependencies were checked against {', and '.join(parts)}." if parts else ""
