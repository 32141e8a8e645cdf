"""What a run has to say, in each of the forms that GitHub takes."""

from typing import NamedTuple

from checkyourself.github.event import Event
from checkyourself.github.sides import Sides
from checkyourself.model.finding import Location
from checkyourself.model.results import GateResult, ScanResult
from checkyourself.model.score import Score
from checkyourself.render.annotations import Annotation, annotations_of
from checkyourself.render.markdown import Site, failure_summary, summary
from checkyourself.render.review import Result, in_repository, triage
from checkyourself.source.lines import follower
from checkyourself.source.remote import Mirror

# A comment and a check run's summary each hold 65,535 characters, the marker included.
_MOST_POSTED_BYTES = 65_000


class Report(NamedTuple):
    # "pass", "block" or "error".
    verdict: str
    summary: str
    # The summary, cut to fit a comment.
    short_summary: str
    annotations: tuple[Annotation, ...]
    # Whether it is worth a comment on a pull request that has none yet.
    noteworthy: bool = False
    score: str = ""
    base_score: str = ""
    regressions: str = ""
    # The commit that people see, and a file of it for annotations that have no place.
    commit: str = ""
    anchor: str = "README.md"


def report_of(result: Result, blocked: bool, event: Event, mirror: Mirror, sides: Sides) -> Report:
    """Places are moved from the merge that was checked to the branch, where reviewers see them."""
    relocate = follower(mirror.git, mirror.head, sides.branch)
    site = Site(event.url, mirror.head, sides.branch, relocate)
    fetch = f"git fetch origin {' '.join(dict.fromkeys(sides.needed))}"
    switch = f"\ngit switch --detach {mirror.head}" if isinstance(result, ScanResult) else ""

    def page(**limit: int) -> str:
        return summary(result, site, preparation=fetch + switch, **limit)

    report = Report(
        verdict="block" if blocked else "pass",
        summary=page(),
        short_summary=page(most_bytes=_MOST_POSTED_BYTES),
        annotations=(*_score_annotation(result), *annotations_of(result, relocate)),
        commit=sides.branch,
        anchor=in_repository(result, Location(result.anchor)).path,
    )
    if isinstance(result, ScanResult):
        failing = result.score.counts["P0"] if blocked else 0
        return report._replace(score=_number(result.score), regressions=str(failing))
    return report._replace(
        noteworthy=bool(
            blocked or triage(result).new or result.waivers_added or result.access or result.release
        ),
        score=_number(result.head.score),
        base_score=_number(result.base.score),
        regressions=str(len(result.diff.regressions)),
    )


def failure_report(message: str) -> Report:
    page = failure_summary(message)
    return Report(
        "error", page, page, (Annotation("error", "checkyourself could not run", message),)
    )


def deletion_report() -> Report:
    page = "## ✅ checkyourself: passed\n\nThis push deletes a branch or tag, and brings no code.\n"
    return Report("pass", page, page, (), regressions="0")


def _score_annotation(result: Result) -> tuple[Annotation, ...]:
    if not isinstance(result, GateResult) or result.below_min_score is None:
        return ()
    before, after = _number(result.base.score), _number(result.head.score)
    message = (
        f"The score fell from {before} to {after}, and `min-score` is {result.below_min_score}."
    )
    return (Annotation("error", "The score is too low", message),)


def _number(score: Score | None) -> str:
    return str(score.score) if score else ""
