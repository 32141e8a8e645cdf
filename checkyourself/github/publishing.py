"""The run's dealings with GitHub's API. Each failure becomes a notice, and the run goes on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from checkyourself.github import label
from checkyourself.github.api import Api, explained
from checkyourself.github.check_run import post_check_run
from checkyourself.github.comment import put_comment
from checkyourself.github.event import Event, PullRequest
from checkyourself.github.report import Report
from checkyourself.github.review import Review, post_reviews
from checkyourself.model.config import WAIVER_LABEL
from checkyourself.render.annotations import Annotation

_TITLES = {"pass": "Passed", "block": "Blocked", "error": "Could not run"}


class Publisher:
    def __init__(self, event: Event, api: Api, project: str) -> None:
        self.notices: list[Annotation] = []
        self._event = event
        self._api = api
        # Tells apart the comments and check runs of a monorepo's projects. "" at the root.
        self._project = project

    def labelled_head(self, pull: PullRequest) -> str | None:
        """The commit that got the waiver label. None with no label, and "" if it is not known."""
        is_labelled, is_current = WAIVER_LABEL in map(str.lower, pull.labels), False
        with self._noticing(
            "The labels are those of the event, not the latest", "pull-requests: read"
        ):
            is_labelled, is_current = label.has_label(self._api, pull), True
        if not is_labelled:
            return None
        if pull.new_label.lower() == WAIVER_LABEL and (is_current or not self._event.is_rerun):
            return pull.head
        time = None
        if is_current and pull.head_repository:
            with self._noticing("The label's time is not known", "pull-requests: read"):
                time = label.given_at(self._api, pull)
        if time:
            with self._noticing("The times of the pushes are not known", "contents: read"):
                return label.head_at(self._api, pull, time)
        return ""

    def comment(self, report: Report) -> None:
        if pull := self._event.pull_request:
            with self._noticing("The comment may be missing or stale", "pull-requests: write"):
                text = report.short_summary
                put_comment(self._api, pull.number, self._project, text, create=report.noteworthy)

    def suggest(self, commit: str, reviews: Iterable[Review]) -> None:
        """The reviews are worked out here, so that a failure of that too costs only a notice."""
        if pull := self._event.pull_request:
            with self._noticing("Suggested fixes may be missing", "pull-requests: write"):
                if found := list(reviews):
                    post_reviews(self._api, pull.number, commit, self._project, found)

    def check_run(self, report: Report) -> None:
        pull = self._event.pull_request
        with self._noticing("The check run may be missing or incomplete", "checks: write"):
            post_check_run(
                self._api,
                report.commit or (pull.head if pull else self._event.sha),
                self._project,
                passed=report.verdict == "pass",
                title=_TITLES[report.verdict],
                text=report.short_summary,
                annotations=report.annotations,
                anchor=report.anchor,
            )

    @contextmanager
    def _noticing(self, outcome: str, permission: str) -> Iterator[None]:
        try:
            yield
        except Exception as caught:  # Even reading an odd answer's fields can raise.
            error = explained(caught)
            advice = (
                f" This takes `permissions: {permission}`. A fork's token can never write."
                if error.refused
                else ""
            )
            self.notices.append(
                Annotation("notice", "checkyourself", f"{outcome}: {error}.{advice}")
            )
