"""Chooses the base for an event. The head is always the commit that is checked out."""

import re
from typing import NamedTuple

from checkyourself.github.event import OBJECT_ID, Event, PullRequest
from checkyourself.model.errors import UserError
from checkyourself.source.comparison import Comparison, against, revision
from checkyourself.source.remote import Mirror


class Sides(NamedTuple):
    # None where the event has no base.
    comparison: Comparison | None
    # The commit that people see: a pull request's own tip, and not the merge that was checked.
    branch: str
    # The commits that a clone needs in order to repeat the run.
    needed: tuple[str, ...]
    note: str = ""
    # Whether the head is that tip, or GitHub's merge of it, with no later commit.
    is_branch: bool = False


def choose_sides(event: Event, mirror: Mirror, base: str | None) -> Sides:
    """`base` is the user's own choice, which replaces the event's."""
    if event.pull_request:
        return _pull_request(event, event.pull_request, mirror, base)
    if base:
        return _from_merge_base(mirror, base, _named_commit(mirror, base))
    if event.name not in ("push", "merge_group"):
        return _no_base(mirror, f"The {event.name} event has no base")
    if not mirror.holds(mirror.head, event.sha):
        raise _wrong_checkout(f"the commit of this {event.name} event", event.sha)
    if event.name == "merge_group":
        return _from_merge_base(mirror, event.before, event.before)
    if event.pushes_default_branch:
        return _from_before(event, mirror)
    # With `before` as the base, a second push would clear the block of the first.
    target = mirror.tip(f"refs/heads/{event.default_branch}")
    if not (target and mirror.obtain(target) and mirror.related(mirror.head, target)):
        return _no_base(mirror, f"This branch shares no history with {event.default_branch}")
    return _from_merge_base(mirror, event.default_branch, target)


def _pull_request(event: Event, pull: PullRequest, mirror: Mirror, base: str | None) -> Sides:
    parents = mirror.git.parents(mirror.head)
    # The branch's own tip may be a merge too, so two parents alone prove nothing.
    if mirror.head == event.sha and event.ref.endswith("/merge") and len(parents) == 2:
        # The payload's base can be older than this parent, which would blame others' commits.
        (target, branch), is_branch = parents, True
    elif mirror.holds(mirror.head, pull.head):
        target, branch = _base_branch_tip(pull, mirror), pull.head
        is_branch = mirror.head == branch
    else:
        raise _wrong_checkout("the code of this pull request", pull.head, event.name)
    name, target = (base, _named_commit(mirror, base)) if base else (pull.base_branch, target)
    return _from_merge_base(mirror, name, target)._replace(branch=branch, is_branch=is_branch)


def change_at(mirror: Mirror, sides: Sides, commit: str) -> Comparison | None:
    """A pull request's change as it was at an earlier commit, if the remote still has that."""
    target = sides.needed[0]
    is_known = mirror.obtain(commit) and mirror.related(commit, target)
    return against(mirror.repository, target, commit) if is_known else None


def _base_branch_tip(pull: PullRequest, mirror: Mirror) -> str:
    """When a run is repeated after the merge, the branch holds the change, or is gone."""
    tip = mirror.tip(f"refs/heads/{pull.base_branch}")
    return tip if tip and mirror.obtain(tip) and not mirror.holds(tip, pull.head) else pull.base


def _from_merge_base(mirror: Mirror, name: str, target: str) -> Sides:
    if not mirror.obtain(target):
        message = f"The base, {target[:7]}, is no longer on the remote. Push again for a new run."
        raise UserError(message, "unknown-ref")
    if not mirror.related(mirror.head, target):
        message = f"'{name}' shares no history with the change. Give another `base`."
        raise UserError(message, "no-merge-base")
    comparison = against(mirror.repository, target, mirror.head)
    comparison = comparison._replace(base=comparison.base._replace(ref=name))
    return Sides(comparison, mirror.head, (target, mirror.head))


def _from_before(event: Event, mirror: Mirror) -> Sides:
    """What the default branch held before a push is old, even if the push rewrote it."""
    before, head = event.before, mirror.head
    if not before:
        return _no_base(mirror, f"This push created {event.default_branch}")
    if not mirror.obtain(before):
        return _no_base(mirror, f"A force push replaced {before[:7]}, which the remote has dropped")
    mirror.connect(head, before)
    comparison = Comparison(
        mirror.repository,
        revision(mirror.repository, before, before),
        revision(mirror.repository, head, head),
        commits=(head, f"^{before}"),
        arguments=("--base", before, "--head", head),
    )
    forced = (
        "This force push was compared with the commit that it replaced. On your machine, "
        "`gate` compares with the last commit that the two share."
    )
    return Sides(comparison, head, (before, head), "" if mirror.holds(head, before) else forced)


def _no_base(mirror: Mirror, reason: str) -> Sides:
    return Sides(None, mirror.head, (mirror.head,), f"{reason}, so all files were scanned.")


def _named_commit(mirror: Mirror, ref: str) -> str:
    """A branch, tag or commit of the remote, or HEAD, and any steps such as `~1` from there."""
    name, steps = re.split(r"(?=[~^]|\Z)", ref, maxsplit=1)
    if name == "HEAD" or OBJECT_ID.fullmatch(name):
        start: str | None = mirror.head if name == "HEAD" else name
    else:
        start = mirror.tip(name) or mirror.tip(name.removeprefix("origin/"))
    valid = re.fullmatch(r"([~^]\d*)*", steps)
    if valid and start and mirror.obtain(start) and (commit := mirror.ancestor(start, steps)):
        return commit
    raise UserError(
        f"The input `base` is '{ref}', which the remote does not have. "
        "Give a branch, a tag or a commit's full id.",
        "unknown-ref",
    )


def _wrong_checkout(wanted: str, commit: str, event_name: str = "") -> UserError:
    advice = (
        "`pull_request_target` checks out the base, so the gate would always pass. "
        "Trigger this workflow on `pull_request`, which works for forks too."
        if event_name == "pull_request_target"
        else "Remove `ref` and `repository` from the `actions/checkout` step."
    )
    return UserError(
        f"The checkout does not hold {wanted} ({commit[:7]}). {advice}", "wrong-checkout"
    )
