import json
import os
from pathlib import Path

import pytest

from checkyourself.commands.coverage import COVERAGE_FILE
from checkyourself.model.rubric import SURFACES
from tests.support.audits import coverage, finding, not_applicable, unknown


def test_json_mode_prints_a_skeleton_and_text_mode_writes_it(cli):
    skeleton = cli.json(*(emit := ("coverage", "--emit", "--blank")))
    assert [row["id"] for row in skeleton["surfaces"]] == list(SURFACES)
    assert all(row["status"] is None and row["what_to_inspect"] for row in skeleton["surfaces"])
    assert not os.listdir()
    assert cli(*emit).code == cli(*emit).code == 0
    assert json.loads(Path(COVERAGE_FILE).read_text()) == skeleton
    assert len(cli.json("coverage", "--check", COVERAGE_FILE, code=1)["errors"]) == 20


def test_a_scan_fills_in_what_it_knows(cli, repo):
    scan = cli.json("scan", repo.path)
    emitted = cli.json("coverage", "--emit", "--findings", scan)
    assert emitted["project"] == "repo"
    for row, scanned in zip(emitted["surfaces"], scan["surfaces"], strict=True):
        assert row.items() > scanned.items()
    assert cli.json("coverage", "--check", emitted, "--project", repo.path)["complete"]
    assert "no coverage rows" in cli.error("coverage", "--emit", "--findings", [finding()])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(coverage()),
        json.dumps(coverage({"status": None}, S05={"notes": "Half done"})),
        json.dumps(coverage())[:-9],
        "My notes",
    ],
    ids=["filled", "started", "broken", "other"],
)
def test_work_is_overwritten_only_by_force(cli, content):
    Path(COVERAGE_FILE).write_text(content)
    done = cli("coverage", "--emit")
    assert (done.code, Path(COVERAGE_FILE).read_text()) == (2, content)
    assert "--force" in done.err
    assert cli("coverage", "--emit", "--force").code == 0
    assert Path(COVERAGE_FILE).read_text() != content


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (None, "is absent"),
        ({"status": None}, "has no status"),
        ({"status": "Pass", "evidence_reviewed": [""]}, "Pass with no evidence"),
        (not_applicable(" "), "no reason"),
        (unknown(), "critical and Unknown"),
        ({"status": "Fine"}, "$.surfaces[4].status is 'Fine'"),
    ],
)
def test_an_incomplete_row_fails_the_check(cli, row, words):
    (error,) = cli.json("coverage", "--check", coverage(S05=row), code=1)["errors"]
    assert error["surface"] == "S05"
    done = cli("coverage", "--check", coverage(S05=row))
    assert done.code == 1
    assert words in error["message"] in done.out


def test_a_duplicate_or_unknown_row_fails_the_check(cli):
    rows = coverage()["surfaces"]
    errors = cli.json("coverage", "--check", [*rows, rows[0], {"id": "S21"}], code=1)["errors"]
    assert [error["surface"] for error in errors] == [None, "S01"]


def test_honest_doubt_is_complete(cli):
    rows = coverage(S05=unknown("A role test"), S16={"STATUS": "unknown"}, S19=not_applicable())
    statuses = cli.json("coverage", "--check", rows)["statuses"]
    assert statuses == {"Pass": 17, "Finding": 0, "Unknown": 2, "NotApplicable": 1}


def test_it_needs_exactly_one_mode(cli):
    assert "--emit" in cli.error("coverage")
    assert "do not go together" in cli.error("coverage", "--emit", "--check", [])
