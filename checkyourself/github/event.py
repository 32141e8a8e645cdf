"""What the runner says about this run: its variables and the event's payload."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from checkyourself.model.errors import UserError

OBJECT_ID = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")

_REQUIRED = (
    "GITHUB_EVENT_NAME",
    "GITHUB_EVENT_PATH",
    "GITHUB_SERVER_URL",
    "GITHUB_REPOSITORY",
    "GITHUB_SHA",
)


class PullRequest(NamedTuple):
    number: int
    head: str
    base_branch: str
    # Where the base branch was when the pull request last changed. It may have moved since.
    base: str
    labels: tuple[str, ...]
    # The label whose adding is this event, if one is.
    new_label: str = ""
    # "owner/name". Empty if the fork is gone.
    head_repository: str = ""
    head_branch: str = ""


class Event(NamedTuple):
    name: str
    server_url: str
    # Empty where there is no API to ask.
    api_url: str
    # "owner/name".
    repository: str
    sha: str
    ref: str
    default_branch: str
    pull_request: PullRequest | None = None
    # What a push replaced, or what a merge group builds on. Empty for a new branch.
    before: str = ""
    deleted: bool = False
    # A re-run replays the first run's payload.
    is_rerun: bool = False

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    @property
    def pushes_default_branch(self) -> bool:
        return self.name == "push" and self.ref == f"refs/heads/{self.default_branch}"


def read_event(env: Mapping[str, str]) -> Event:
    for variable in _REQUIRED:
        if not env.get(variable):
            raise UserError(
                f"{variable} is not set, so this is not a GitHub Actions job. "
                "Anywhere else, run `checkyourself gate`.",
                "not-in-actions",
            )
    try:
        return _event(env, json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise UserError(
            f"The payload of this {env['GITHUB_EVENT_NAME']} event cannot be read: {problem}. "
            "GITHUB_EVENT_PATH must name the JSON that GitHub sent.",
            "bad-event",
        ) from error


def _event(env: Mapping[str, str], payload: dict[str, Any]) -> Event:
    event = Event(
        name=env["GITHUB_EVENT_NAME"],
        server_url=env["GITHUB_SERVER_URL"].rstrip("/"),
        api_url=env.get("GITHUB_API_URL", "").rstrip("/"),
        repository=env["GITHUB_REPOSITORY"],
        sha=_commit(env["GITHUB_SHA"]),
        ref=env.get("GITHUB_REF", ""),
        default_branch=(payload.get("repository") or {}).get("default_branch", ""),
        is_rerun=env.get("GITHUB_RUN_ATTEMPT", "1") != "1",
    )
    if event.name.startswith("pull_request"):
        return event._replace(pull_request=_pull_request(payload))
    if event.name == "merge_group":
        return event._replace(before=_commit(payload["merge_group"]["base_sha"]))
    if event.name == "push":
        before = _commit(payload["before"])
        return event._replace(
            ref=payload["ref"],
            default_branch=payload["repository"]["default_branch"],
            before=before if before.strip("0") else "",
            deleted=payload.get("deleted") is True,
        )
    return event


def _pull_request(payload: dict[str, Any]) -> PullRequest:
    data = payload["pull_request"]
    added = payload.get("label") if payload.get("action") == "labeled" else None
    return PullRequest(
        number=int(str(data["number"])),
        head=_commit(data["head"]["sha"]),
        base_branch=str(data["base"]["ref"]),
        base=_commit(data["base"]["sha"]),
        labels=tuple(label["name"] for label in data.get("labels") or ()),
        new_label=str(added["name"]) if added else "",
        head_repository=str((data["head"].get("repo") or {}).get("full_name", "")),
        head_branch=str(data["head"].get("ref", "")),
    )


def _commit(text: str) -> str:
    if not OBJECT_ID.fullmatch(text):
        raise ValueError(f"'{text}' is not a commit")
    return text
