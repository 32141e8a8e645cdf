"""Review suggestions, each made once."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from checkyourself.github.api import Api, ApiError
from checkyourself.github.comment import own_among
from checkyourself.model.finding import Location


class Review(NamedTuple):
    # The ids of the findings that it fixes.
    ids: tuple[str, ...]
    body: str
    # On the pull request's own branch, with paths from the repository's root.
    comments: tuple[tuple[Location, str], ...]


def post_reviews(
    api: Api, number: int, commit: str, project: str, reviews: Sequence[Review]
) -> None:
    """One that was made before is not made again, whether it was taken or turned down."""
    pull = api.repeatable(lambda: api.repository.get_pull(number))
    listed = api.repeatable(lambda: list(pull.get_review_comments()))
    marked = [comment for comment in listed if comment.body.startswith("<!-- checkyourself:fix:")]
    made = " ".join(comment.body.partition("\n")[0] for comment in own_among(api, marked))
    for review in reviews:
        names = (f"{project}\0{id}".encode(errors="backslashreplace") for id in review.ids)
        marks = [hashlib.sha256(name).hexdigest()[:12] for name in names]
        if not all(mark in made for mark in marks):
            _post(
                api,
                f"{pull.url}/reviews",
                commit,
                f"<!-- checkyourself:fix:{':'.join(marks)} -->",
                review,
            )


def _post(api: Api, url: str, commit: str, marker: str, review: Review) -> None:
    comments = [
        {"path": at.path, "line": at.end_line, "side": "RIGHT", "body": f"{marker}\n{text}"}
        | ({"start_line": at.line, "start_side": "RIGHT"} if at.line < at.end_line else {})
        for at, text in review.comments
    ]
    data = {"commit_id": commit, "event": "COMMENT", "body": review.body, "comments": comments}
    _, answer = api.once(lambda: api.client.requester.requestJsonAndCheck("POST", url, input=data))
    if not isinstance(answer, dict) or answer.get("id") is None:
        raise ApiError("GitHub's answer was not a review")
