import json
from pathlib import Path

import jsonschema
import pytest

from checkyourself.documents.kinds import ACCEPTED_NAMES, KINDS
from checkyourself.documents.schemas import access, audit, fixes, reference, results, schema_files
from checkyourself.interface.registry import all_commands
from tests.support.audits import coverage, finding, unknown
from tests.support.repos import ROOT
from tests.support.tokens import make_token

BY_HAND = {
    "project": "shop",
    "score": 49,
    "confidence": "low",
    "findings": [finding("A", "P0", "C2")],
    "remediation_backlog": [],
    "first_approval_batch": ["A"],
    "learning_plan_seeds": [],
}


def errors(cli, kind, content):
    data = cli.json("validate", "--kind", kind, content, code=1)
    return {error["path"]: error["message"] for error in data["errors"]}


def test_each_schema_is_sound_and_shipped_as_a_file(cli):
    printed = {name: json.loads(cli("schema", name).out) for name in ACCEPTED_NAMES}
    assert sorted(
        results.SCHEMAS | access.SCHEMAS | audit.SCHEMAS | fixes.SCHEMAS | reference.SCHEMAS
    ) == list(KINDS)
    for name in KINDS:
        jsonschema.Draft202012Validator.check_schema(printed[name])
    assert printed["score-result"] == printed["score"] == cli.json("schema", "score")
    files = {f"schemas/{path.name}": path.read_text("utf-8") for path in ROOT.glob("schemas/*")}
    assert files == schema_files()


def test_every_command_that_prints_json_names_its_schema():
    for command in all_commands():
        if any(a.key == "format" and "json" in a.choices for a in command.arguments):
            assert {command.schema, *command.other_schemas} <= set(KINDS), command.name


def test_real_output_is_valid_and_names_its_own_kind(cli, repo):
    repo.change({"a.js": f"const key = '{make_token('github-pat')}'\n"})
    scan = cli.json("scan", repo.path)
    outputs = {
        "scan": scan,
        "gate": cli.json("gate", repo.path, "--base", "main", code=1),
        "diff": cli.json("diff", "--old", [], "--new", scan),
        "rules": cli.json("explain"),
        "capabilities": cli.json("describe"),
        "coverage": cli.json("coverage", "--emit"),
        **{n: cli.json(n, "--findings", scan) for n in ("score", "backlog", "next", "report")},
    }
    for kind, output in outputs.items():
        assert cli.json("validate", output)["kind"] == kind
    assert cli.json("validate", "--kind", "finding", scan["findings"][0])["valid"]
    scan["score"]["score"] += 1
    assert list(errors(cli, "scan", scan)) == ["$.score.score"]
    assert list(errors(cli, "score", outputs["score"] | {"score": 99})) == ["$.score"]


def test_errors_give_the_json_path_and_no_secret(cli):
    token = make_token("github-pat")
    report = BY_HAND | {"score": 101, "findings": [finding(), {"id": "B", "severity": token}]}
    assert errors(cli, "report", report) == {
        "$.score": "is '101', and must be at most 100",
        "$.findings[1]": "fits none of its forms: it lacks 'finding'; or it lacks 'title'; "
        "or it lacks 'fix_summary'",
        "$.findings[1].severity": "is '[redacted]', and must be one of P0, P1, P2, P3",
    }
    done = cli("validate", "--kind", "report", report)
    assert done.code == 1
    assert "$.score is '101'" in done.out


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"score": 50}, "$.score"),
        ({"score": 100, "findings": [finding("A", "P0", status="deferred")]}, "$.score"),
        (
            {"score": 40, "score_mode": "coverage-backed"} | {"coverage": coverage()["surfaces"]},
            "$.score",
        ),
        ({"counts": {"P0": 0, "P1": 0, "P2": 0, "P3": 0}}, "$.counts.P0"),
        ({"first_approval_batch": ["B"]}, "$.first_approval_batch[0]"),
        ({"findings": BY_HAND["findings"] * 2}, "$.findings[1]"),
        (
            {"score_mode": "coverage-backed", "coverage": coverage()["surfaces"][:1] * 2},
            "$.coverage[1]",
        ),
    ],
)
def test_a_report_that_contradicts_itself_is_invalid(cli, change, path):
    assert path in errors(cli, "report", BY_HAND | change)


def test_letter_case_and_extra_keys_are_free(cli):
    entry = {"ID": "A", "Severity": "p0", "finding": "x", "status": "OPEN", "owner": "Sam"}
    report = BY_HAND | {"confidence": "Low", "findings": [entry], "date": "today"}
    assert cli.json("validate", "--kind", "checkyourself-report", report)["valid"]


def test_a_dashboard_has_either_of_two_forms(cli):
    shared = {"score": 29, "counts": dict.fromkeys(("P0", "P1", "P2", "P3"), 0), "coverage": []}
    first = {
        "app_name": "a",
        "confidence": "low",
        "findings": [{"severity": "P3", "title": "x", "status": "fixed"}],
    }
    shared["coverage"] = [{"surface": "Sign-in", "status": "Pass"}]
    second = {"project": "a", "backlog": [], "learning_plan": []}
    for form in (first, second):
        assert cli.json("validate", "--kind", "dashboard", shared | form)["valid"]
    assert "fits none of its forms" in errors(cli, "dashboard-data", shared)["$"]


@pytest.mark.parametrize(
    ("text", "path", "words"),
    [
        ("version: 1\nfail_on: P9\nexclude:\n", "$.fail_on", "one of P0"),
        ("suppress:\n  - id: no-ci\n", "$.suppress[0]", "lacks 'reason'"),
        ("failon: P1\n", "$", "'failon'"),
        ("rules: {no-cii: off}\n", "$", "Did you mean 'no-ci'"),
        ("exclude: &a [*a]\n", "$", ""),
    ],
)
def test_a_wrong_config_is_invalid(cli, text, path, words):
    Path("config.yml").write_text(text)
    assert words in errors(cli, "config", "config.yml")[path]


def test_what_cannot_be_read_or_placed_is_exit_2(cli):
    Path("broken").write_text("{")
    for kind in ("report", "config"):
        assert "is not valid" in cli.error("validate", "--kind", kind, "broken")
    assert "--kind" in cli.error("validate", BY_HAND)
    assert "Did you mean 'coverage'" in cli.error("schema", "coverag")


def test_a_score_cannot_ignore_the_rows_that_its_report_calls_unknown(cli):
    report = BY_HAND | {"score": 100, "findings": [], "first_approval_batch": []}
    assert cli.json("validate", "--kind", "report", report)["valid"]
    report["coverage"] = coverage(S06=unknown())["surfaces"]
    assert "at most 84" in errors(cli, "report", report)["$.score"]


def test_what_the_readers_take_is_valid(cli):
    entry = finding("A", "P0", "Auth, permissions, session safety", location="a.ts:3", evidence="x")
    rows = [{"id": "s01", "status": "pass", "evidence_reviewed": "Read the brief"}]
    scoring = {"weights": {}, "severity_penalties": {}, "caps": {}, "confidence_labels": ["low"]}
    documents = {
        "finding": {"Severity": "p0", "Title": "x"},
        "report": BY_HAND | {"findings": [entry]},
        "coverage": {"schema": "CheckYourself-Coverage/1", "surfaces": rows},
        "capabilities": cli.json("describe") | {"scoring": scoring},
    }
    for kind, content in documents.items():
        assert cli.json("validate", "--kind", kind, content)["valid"]


def test_the_readers_other_names_for_a_key_are_checked_too(cli):
    entry = {"severity": "P1", "title": "x", "verification": ["Sign in", "Look"], "detail": 7}
    assert list(errors(cli, "finding", entry)) == ["$.detail"]


@pytest.mark.parametrize("words", [["--help"], ["scan"], ["gate"], ["describe"]])
def test_only_a_command_that_validates_imports_jsonschema(repo, words):
    repo.commit({".checkyourself.yml": "version: 1\n"})

    done = repo.cli(*words, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert done.returncode == 0
    assert "checkyourself.interface" in done.stderr and "jsonschema" not in done.stderr
