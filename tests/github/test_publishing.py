"""Comments and check runs, through PyGithub and a loopback server."""

import time

import pytest

from checkyourself.github.api import Api, Patience
from checkyourself.github.event import Event, PullRequest
from checkyourself.github.publishing import Publisher
from checkyourself.github.report import Report
from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.finding import Location
from checkyourself.render.annotations import Annotation
from tests.support.actions import NAME, NUMBER, Job, leak, run
from tests.support.hub import Answer, Fault
from tests.support.notes import notes_app, route

PERSON = {"login": "dev", "type": "User"}
BAD_GATEWAY = Answer(502, b"<html>Bad gateway</html>")
SECONDARY_LIMIT = {"message": "You have exceeded a secondary rate limit."}


def publisher(hub, project=""):
    pull = PullRequest(NUMBER, "a" * 40, "main", "b" * 40, ())
    event = Event("pull_request", hub.url, hub.api_url, NAME, "c" * 40, "", "main", pull)
    return Publisher(event, Api(event, hub.token, Patience(1, (0, 0), 20)), project)


def report(text="Blocked", annotations=()):
    return Report("block", text, text, annotations, noteworthy=True)


def test_one_comment_follows_a_pull_request_from_its_first_finding(origin, hub):
    origin.change({"notes.txt": "Hello\n"})
    assert run(origin, origin.pull_request(), hub).verdict == "pass"
    assert hub.comments == []

    origin.commit({"new.py": leak()})
    step = run(origin, origin.pull_request(), hub)
    [comment] = hub.comments
    assert comment["body"].endswith(step.summary)

    origin.git("reset", "--hard", "HEAD~")
    run(origin, origin.pull_request(), hub)
    assert hub.comments == [comment]
    assert "passed" in comment["body"]


def test_a_change_to_access_is_worth_a_comment_on_a_pass(origin, hub):
    origin.commit(notes_app(route("/notes/:id", "door")))
    origin.change(notes_app(route("/notes/:id", "door", 'only("ADMIN")')))

    assert run(origin, origin.pull_request(), hub, comment="false").verdict == "pass"
    assert hub.comments == []
    run(origin, origin.pull_request(), hub)
    assert "What this change does to access (1 tightened)" in hub.comments[0]["body"]


def test_a_check_run_has_every_annotation_and_is_on_the_branch(origin, hub):
    head = origin.change({f"keys/{number}.py": leak(number) for number in range(260)})
    step = run(origin, origin.pull_request(), hub, check_run="true")
    [check] = hub.check_runs
    assert (check["head_sha"], check["conclusion"]) == (head, "failure")
    failures = [mark["path"] for mark in check["marks"] if mark["annotation_level"] == "failure"]
    assert len(set(failures)) == len(failures) == 260
    assert "more did not fit" in hub.comments[0]["body"]
    assert "more did not fit" not in step.summary


def test_a_forks_token_costs_two_notices_and_nothing_else(origin, hub):
    hub.read_only = True
    origin.change({"new.py": leak()})
    step = run(origin, origin.pull_request(), hub, check_run="true")
    assert (step.verdict, step.blocking, hub.count("POST /api")) == ("block", ["new.py"], 2)
    comment, check = (notice.message for notice in step.commands("notice")[:2])
    assert "pull-requests: write" in comment and "checks: write" in check


def test_a_run_that_cannot_judge_replaces_the_last_verdict(origin, hub):
    publisher(hub).comment(report("Passed"))
    origin.change({".checkyourself.yml": "fail_onn: P0\n"})
    step = Job(origin, origin.pull_request(), hub).checkout().run(check_run="true")
    assert (step.verdict, hub.check_runs[0]["conclusion"]) == ("error", "failure")
    assert "could not run" in hub.comments[0]["body"]


def test_the_comment_is_found_on_a_later_page_and_not_taken_from_a_person(hub):
    publisher(hub).comment(report("First"))
    ours = hub.comments.pop()
    forged = hub.add_comment(ours["body"], PERSON)
    for _ in range(230):
        hub.add_comment("Looks good", PERSON)
    hub.comments.append(ours)
    publisher(hub).comment(report("Second"))
    assert ours["body"].endswith("Second") and forged["body"].endswith("First")
    assert hub.count("POST") == 1


def test_a_personal_token_finds_its_own_comment(hub):
    hub.user = PERSON
    for text in ("First", "Second", "Second"):
        publisher(hub).comment(report(text))
    assert (hub.count("POST"), hub.count("PATCH"), len(hub.comments)) == (1, 1, 1)


def test_each_project_of_a_monorepo_has_its_own_comment(hub):
    for project in ("web", "api", "web"):
        publisher(hub, project).comment(report(project))
    assert [comment["body"].split()[-1] for comment in hub.comments] == ["web", "api"]


def test_two_runs_at_once_leave_one_comment(hub):
    publisher(hub).comment(report("Theirs"))
    theirs = hub.comments.pop()
    hub.before_posting = lambda: hub.comments.append(theirs)
    publisher(hub).comment(report("Ours"))
    assert [comment["body"].split()[-1] for comment in hub.comments] == ["Ours"]


@pytest.mark.parametrize(
    "answer",
    [BAD_GATEWAY, None, Answer(200, b"<html>Sign in</html>"), Answer(422, {"message": "No"})],
    ids=["502", "timeout", "html", "422"],
)
def test_a_post_whose_fate_is_unknown_is_never_repeated(hub, answer):
    hub.faults = [Fault("POST", answer, acted=True)]
    run = publisher(hub)
    run.comment(report())
    assert (hub.count("POST"), len(hub.comments), len(run.notices)) == (1, 1, 1)


def test_annotations_are_not_appended_twice(hub):
    marks = tuple(Annotation("error", "Title", "Text", Location(f"{n}.py")) for n in range(120))
    hub.faults = [Fault("PATCH", BAD_GATEWAY, acted=True)]
    run = publisher(hub)
    run.check_run(report(annotations=marks))
    [check] = hub.check_runs
    assert (check["status"], len(check["marks"]), len(run.notices)) == ("completed", 100, 1)


@pytest.mark.parametrize(("failures", "posted"), [(2, 1), (3, 0)])
def test_reading_is_tried_three_times_and_nothing_is_posted_blind(hub, failures, posted):
    hub.faults = [Fault("GET", BAD_GATEWAY)] * failures
    run = publisher(hub)
    run.comment(report())
    assert (len(hub.comments), len(run.notices)) == (posted, 1 - posted)


def test_a_short_rate_limit_is_waited_out(hub):
    hub.faults = [Fault("POST", Answer(403, SECONDARY_LIMIT, (("Retry-After", "0"),)))]
    run = publisher(hub)
    run.comment(report())
    assert (len(hub.comments), run.notices) == (1, [])


@pytest.mark.parametrize(
    "answer",
    [
        Answer(429, {}, (("Retry-After", "3600"),)),
        Answer(403, SECONDARY_LIMIT),
        Answer(
            403,
            {"message": "API rate limit exceeded"},
            (("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", int(time.time()) + 3600)),
        ),
    ],
    ids=["retry-after", "secondary", "primary"],
)
def test_a_long_rate_limit_ends_all_requests(hub, answer):
    hub.faults = [Fault("GET", answer)]
    run = publisher(hub)
    assert run.labelled_head(PullRequest(NUMBER, "a" * 40, "main", "", (WAIVER_LABEL,))) == ""
    run.comment(report())
    run.check_run(report())
    assert len(hub.requests) == 1
    assert ["rate limit" in notice.message for notice in run.notices] == [True] * 3
