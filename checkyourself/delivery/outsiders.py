"""What someone without write access controls in a workflow, and which conditions keep them out."""

from enum import IntEnum
from typing import NamedTuple

from checkyourself.delivery.expressions import Expression, contexts
from checkyourself.project.regex import Regex


class Barrier(IntEnum):
    """What stands between an outsider and a step."""

    NONE = 0
    # A label, an approval, a merge or a test of who they are.
    VETTED = 1
    # The step never runs for them.
    CLOSED = 2


class OutsiderText(NamedTuple):
    # "an issue's title"
    description: str
    # Events that anyone can cause, and that run with the repository's secrets.
    privileged: tuple[str, ...]
    # Events that carry it too, but with no secrets or only after a merge.
    contained: tuple[str, ...]

    @property
    def is_passed_on(self) -> bool:
        """Whether it gets copied into the repository's own pull requests and commits."""
        return self.description in ("a pull request's text", "a commit's text")


# Stands for the event of an action or a reusable workflow that nothing here calls.
ANY_TRIGGER = "*"

_TARGET = "pull_request_target"
_REVIEWS = "pull_request_review pull_request_review_comment"
_FORK = f"pull_request {_REVIEWS}"
_COMMIT = "message author.name author.email committer.name committer.email"
_COMMENTS = "issue_comment discussion_comment commit_comment pull_request_review_comment"
_TEXTS = {
    f"github.{owner}.{field}".replace("..", "."): OutsiderText(
        description, tuple(privileged.split()), tuple(contained.split())
    )
    for owner, fields, description, privileged, contained in (
        ("event.issue", "title body", "an issue's text", "issues issue_comment", ""),
        ("event.comment", "body", "a comment", _COMMENTS, ""),
        ("event.review", "body", "a review", "pull_request_review", ""),
        ("event.discussion", "title body", "a discussion", "discussion discussion_comment", ""),
        ("event.changes", "title.from body.from", "edited text", f"issues {_TARGET}", _FORK),
        ("event.pull_request", "title body", "a pull request's text", _TARGET, _FORK),
        ("event.pull_request.head", "ref label", "a fork's branch name", _TARGET, _FORK),
        ("", "head_ref", "a fork's branch name", _TARGET, "pull_request"),
        (
            "event.pull_request.head.repo",
            "default_branch description homepage",
            "a fork's details",
            _TARGET,
            _FORK,
        ),
        ("event.forkee", "description homepage", "a fork's details", "fork", ""),
        ("event.workflow_run", "head_branch", "a fork's branch name", "workflow_run", ""),
        ("event.workflow_run", "display_title", "a pull request's text", "workflow_run", ""),
        ("event.workflow_run.head_commit", _COMMIT, "a commit's text", "workflow_run", ""),
        (
            "event.workflow_run.head_repository",
            "description",
            "a fork's details",
            "workflow_run",
            "",
        ),
        ("event.head_commit", _COMMIT, "a commit's text", "", "push"),
        ("event.commits.*", _COMMIT, "a commit's text", "", "push"),
        ("event.pages.*", "page_name title", "a wiki page's name", "", "gollum"),
    )
    for field in fields.split()
}
_HEAD_REPOSITORY = Regex(r"(?:head\.repo|head_repository)\.(?:full_name|id|owner\.login|url)$")
_IS_FORK = Regex(r"(?:head\.repo|head_repository)\.fork$")
_VETTING = Regex(
    r"author_association|actor$|actor_id$|\.login$|(?:user|sender)\.id$|\.labels?\.|\.merged$"
    r"|^(?:needs|steps)\..*(?:auth|permi|member|allow|trust|approv|collab|access|team|safe|fork)"
)


def outsider_texts(context: str) -> list[OutsiderText]:
    """What an outsider wrote in a context. One that ends in `.**` is a whole object."""
    if context.endswith(".**"):
        return [text for name, text in _TEXTS.items() if f"{name}.".startswith(context[:-2])]
    return [_TEXTS[context]] if context in _TEXTS else []


def barrier_of(condition: Expression, trigger: str, holds: bool = True) -> Barrier:
    """What an `if:` asks of an outsider who causes this event, for it to come out as `holds`."""
    kind, _, operands = condition
    if kind == "!":
        return barrier_of(operands[0], trigger, not holds)
    if kind in ("&&", "||"):
        combine = max if (kind == "&&") == holds else min
        return combine(barrier_of(operand, trigger, holds) for operand in operands)
    if kind == "literal":
        return Barrier.CLOSED if condition.text == str(not holds).lower() else Barrier.NONE
    literal = next((operand.text for operand in operands if operand.kind == "literal"), None)
    # Whether the context must match what it is compared with, or be true.
    matches = holds ^ (kind == "!=") ^ (literal in ("false", "null", ""))
    exact = literal if kind in ("==", "!=") else None
    barriers = (_test(context, exact, matches, trigger) for context in contexts(condition))
    return max(barriers, default=Barrier.NONE)


def _is_absent(context: str, trigger: str) -> bool:
    """Whether it is part of another event's payload."""
    owner = context.removeprefix("github.event.").partition(".")[0]
    return owner in ("pull_request", "workflow_run", "issue") and not trigger.startswith(owner)


def _test(context: str, literal: str | None, matches: bool, trigger: str) -> Barrier:
    closed = False
    if context == "github.event_name" and literal is not None:
        closed = (literal == trigger) != matches
    elif context == "github.event.workflow_run.event" and literal is not None:
        closed = literal.startswith("pull_request") != matches and (
            matches or literal == "pull_request"
        )
    elif trigger != ANY_TRIGGER and _is_absent(context, trigger):
        closed = matches
    elif _HEAD_REPOSITORY.search(context) or _IS_FORK.search(context):
        # A stranger can review a pull request from the repository's own branch too.
        closed = matches != context.endswith(".fork") and "review" not in trigger
    elif _VETTING.search(context):
        excludes_strangers = literal == "none" or context.startswith(("needs.", "steps."))
        return Barrier.VETTED if matches or excludes_strangers else Barrier.NONE
    return Barrier.CLOSED if closed else Barrier.NONE
