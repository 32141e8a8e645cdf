"""The pull request's one comment, updated in place."""

import hashlib
from typing import TYPE_CHECKING, TypeVar

from checkyourself.github.api import Api, ApiError

if TYPE_CHECKING:
    from github.Issue import Issue
    from github.IssueComment import IssueComment
    from github.PullRequestComment import PullRequestComment

_Comment = TypeVar("_Comment", "IssueComment", "PullRequestComment")


def put_comment(api: Api, number: int, project: str, text: str, *, create: bool) -> None:
    """Updates this project's comment. If there is none, writes one only when `create` is set."""
    digest = hashlib.sha256(project.encode(errors="backslashreplace")).hexdigest()
    marker = f"<!-- checkyourself:{digest[:12]} -->"
    body = f"{marker}\n{text}"
    issue = api.repeatable(lambda: api.repository.get_issue(number))
    ours = _own_comments(api, issue, marker)
    if not ours and create:
        created = api.once(lambda: issue.create_comment(body))
        if created.raw_data.get("id") is None:
            raise ApiError("GitHub's answer was not a comment")
        ours = _yield_to_earlier(api, issue, marker, created)
    if ours and ours[0].body != body:
        api.repeatable(lambda: ours[0].edit(body))


def _yield_to_earlier(
    api: Api, issue: "Issue", marker: str, created: "IssueComment"
) -> "list[IssueComment]":
    """Two runs can start together, as when a pull request is opened with a label."""
    try:
        earlier = [c for c in _own_comments(api, issue, marker) if c.id < created.id]
    except ApiError:
        return []  # The comment is there, which is all that was asked.
    if earlier:
        api.once(created.delete)
    return earlier


def _own_comments(api: Api, issue: "Issue", marker: str) -> "list[IssueComment]":
    """Anyone can write the marker, so the author must be a bot or the token's own user."""
    marked = api.repeatable(
        lambda: [comment for comment in issue.get_comments() if comment.body.startswith(marker)]
    )
    return own_among(api, marked)


def own_among(api: Api, marked: list[_Comment]) -> list[_Comment]:
    login = _login(api) if any(not _by_bot(comment) for comment in marked) else None
    return [c for c in marked if _by_bot(c) or (c.user and c.user.login == login)]


def _by_bot(comment: _Comment) -> bool:
    return comment.user is not None and comment.user.type == "Bot"


def _login(api: Api) -> str | None:
    """A personal token has a user. GitHub refuses the question to a workflow's own token."""
    try:
        return api.repeatable(lambda: api.client.get_user().login)
    except ApiError as error:
        if error.refused:
            return None
        raise
