"""Which commit a pull request had when it was given the label that approves waivers.

GitHub ties a label to no commit, and a commit's dates are its author's to choose. But the label's
own event names the head, and the server times both the label and each push to the branch.
"""

from datetime import datetime

from checkyourself.github.api import Api
from checkyourself.github.event import OBJECT_ID, PullRequest
from checkyourself.model.config import WAIVER_LABEL


def has_label(api: Api, pull: PullRequest) -> bool:
    labels = api.repeatable(
        lambda: [label.name for label in api.repository.get_issue(pull.number).get_labels()]
    )
    return WAIVER_LABEL in map(str.lower, labels)


def given_at(api: Api, pull: PullRequest) -> datetime | None:
    """None if the pull request has had another base since, against which it showed other code."""
    events = api.repeatable(lambda: list(api.repository.get_issue(pull.number).get_events()))
    labelled = (e for e in events if e.event == "labeled")
    times = (e.created_at for e in labelled if e.label and e.label.name.lower() == WAIVER_LABEL)
    latest = max(times, default=None)
    retargeted = (e.created_at for e in events if e.event == "base_ref_changed")
    return latest if latest and all(time < latest for time in retargeted) else None


def head_at(api: Api, pull: PullRequest, time: datetime) -> str:
    """Empty if none of the branch's last hundred pushes came before it, by a second at least."""
    ref = f"refs/heads/{pull.head_branch}"
    _, activity = api.repeatable(
        lambda: api.client.requester.requestJsonAndCheck(
            "GET", f"/repos/{pull.head_repository}/activity", {"ref": ref, "per_page": 100}
        )
    )
    pushes = ((datetime.fromisoformat(a["timestamp"]), a["after"]) for a in activity)
    earlier = (push for push in pushes if push[0] < time)
    # The latest come first, which settles a tie.
    _, commit = max(earlier, key=lambda push: push[0], default=(time, ""))
    return commit if OBJECT_ID.fullmatch(commit) and commit.strip("0") else ""
