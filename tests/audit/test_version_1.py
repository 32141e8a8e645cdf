"""What users stored with release 2.0.0 opens whole. Never rewrite the files that this reads."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from checkyourself.documents.config import read_config
from checkyourself.model.config import Config, Waiver
from checkyourself.model.finding import Severity, Status
from checkyourself.rules.catalogue import all_rules
from tests.support.repos import ROOT
from tests.support.shop import FILES

STORED = ROOT / "tests/documents/version1"
SCAN, FINDINGS, COVERAGE, HISTORY = (
    STORED / f"{name}.json" for name in ("scan", "findings", "coverage", "history")
)


def stored(path):
    return json.loads(path.read_bytes())


def cut_to(now, then):
    """A value less the keys that it has gained."""
    if isinstance(then, dict):
        return {key: cut_to(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [cut_to(*pair) for pair in zip(now, then, strict=True)]
    return now


def config_in(name):
    return read_config((STORED / name).read_bytes(), name, all_rules())


@pytest.mark.parametrize(
    "name", ["scan.json", "coverage.json", "history.json", "config.yml", "starter.yml"]
)
def test_it_is_valid(cli, name):
    assert cli.json("validate", STORED / name)["valid"]


def test_every_setting_is_read():
    config, problems = config_in("config.yml")

    assert problems == []
    assert config._replace(suppress=()) == Config(
        path="config.yml",
        fail_on="P2",
        exclude=("third_party/**",),
        rules={"no-ci": None, "no-tests": Severity.P3},
        guards=("withWorkspace",),
        coverage="coverage.json",
    )
    assert [waiver[2:] for waiver in config.suppress] == [
        ((), Status.ACCEPTED_RISK, date(2999, 3, 1)),
        ((), Status.SUPPRESSED, None),
        (("lib/",), Status.DEFERRED, None),
        (("app/api/demo/**",), Status.NOT_APPLICABLE, None),
    ]
    assert config.suppress[1] == Waiver("env-file-committed-4a8d2220bd2f", "Rotated")
    starter = Config("starter.yml", coverage=".checkyourself/coverage.json")
    assert config_in("starter.yml") == (starter, [])


def test_a_saved_scan_gives_back_its_findings_rows_and_score(cli):
    scan = stored(SCAN)

    report = cli.json("report", "--findings", SCAN)

    assert cut_to(report["findings"], scan["findings"]) == scan["findings"]
    assert cut_to(report["coverage"], scan["surfaces"]) == scan["surfaces"]
    assert (report["project"], report["score"]) == ("shop", scan["score"]["score"])
    assert "notes.txt" in cli.json("diff", "--old", [], "--new", SCAN)["warnings"][0]


def test_findings_and_coverage_give_back_every_key(cli):
    findings = stored(FINDINGS)
    rows = [row | {"what_to_inspect": None} for row in stored(COVERAGE)["surfaces"]]

    report = cli.json("report", "--findings", FINDINGS, "--coverage", COVERAGE)

    assert cut_to(report["findings"], findings) == findings
    assert cut_to([row | {"what_to_inspect": None} for row in report["coverage"]], rows) == rows


def test_a_history_keeps_its_entries_and_the_same_audit_scores_the_same(cli):
    before = stored(HISTORY)["entries"]
    shutil.copy(HISTORY, "history.json")
    audit = ("--findings", SCAN, "--findings", FINDINGS, "--coverage", COVERAGE)

    cli.json("score", *audit, "--history", "history.json")

    *kept, added = stored(Path("history.json"))["entries"]
    assert kept == before
    last = before[-1] | {"generated_at": added["generated_at"], "note": ""}
    assert cut_to(added, last) == last
    trend = cli.json("report", *audit, "--history", HISTORY)["history"]
    assert trend == cut_to(before, trend)


def test_the_project_still_has_the_ids_that_its_waivers_and_its_scan_hold(cli, repo):
    config = (STORED / "config.yml").read_bytes()
    repo.commit(FILES | {".checkyourself.yml": config, "coverage.json": COVERAGE.read_bytes()})
    serious = [f for f in stored(SCAN)["findings"] if f["severity"] in ("P0", "P1")]
    then = {f["id"]: (f["fingerprint"], f["status"]) for f in serious}

    scan = cli.json("scan", repo.path)

    now = {f["id"]: (f["fingerprint"], f["status"]) for f in scan["findings"]}
    assert len(then) == 6 and then.items() <= now.items()
    assert not cli.json("diff", "--old", SCAN, "--new", scan)["regression"]
