import pytest

from checkyourself.documents.findings import read_findings
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Severity
from tests.support.audits import document, result, sarif
from tests.support.diffs import diff


def read(log):
    return read_findings([document(log)]).findings


def rated(number):
    return {"id": "R1", "properties": {"security-severity": number}}


@pytest.mark.parametrize(
    ("more", "rule", "severity"),
    [
        ({}, {}, "P2"),
        ({"level": "error"}, {}, "P1"),
        ({"level": "note"}, {"id": "R1", "defaultConfiguration": {"level": "error"}}, "P3"),
        ({}, {"id": "R1", "defaultConfiguration": {"level": "error"}}, "P1"),
        ({"level": "note"}, rated("9.0"), "P0"),
        ({}, rated(8.9), "P1"),
        ({"level": "error"}, rated("4.0"), "P2"),
        ({"level": "error"}, rated("3.9"), "P3"),
        ({"level": "error"}, rated("0.0"), "P1"),
        ({"level": "error"}, rated("HIGH"), "P1"),
    ],
)
def test_severity_comes_from_the_rating_and_then_the_level(more, rule, severity):
    assert read(sarif(result(**more), rules=[rule]))[0].severity == severity


def test_suppressed_absent_and_passing_results_are_not_open():
    log = sarif(
        result(suppressions=[{"kind": "inSource"}]),
        result(suppressions=[{"kind": "external", "status": "rejected"}]),
        result(suppressions=[]),
        result(baselineState="absent"),
        result(kind="pass"),
    )
    assert [finding.status for finding in read(log)] == ["suppressed", "open", "open", "fixed"]


def test_rules_files_and_messages_may_be_given_by_reference():
    rule = {"id": "sql-injection", "messageStrings": {"m": {"text": "{0} reaches a query"}}}
    entry = {
        "ruleIndex": 0,
        "message": {"id": "m", "arguments": ["name"]},
        "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}],
    }
    (only,) = read(sarif(entry, rules=[rule], artifacts=[{"location": {"uri": "my%20app/a.py"}}]))
    assert (only.rule, only.category) == ("linter/sql-injection", "C4")
    assert (only.title, only.path) == ("name reaches a query", "my app/a.py")


def test_an_absolute_path_is_made_relative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read(sarif(result(uri=(tmp_path / "src/a.py").as_uri())))[0].path == "src/a.py"


@pytest.mark.parametrize(
    "rule",
    [{"name": "hardcoded_password"}, {"shortDescription": {"text": "A password in {name}"}}],
)
def test_no_flagged_password_is_kept(rule):
    def found(word):
        entry = result("B105", snippet=f"pw = '{word}'", text=f"Possibly hardcoded: {word}")
        return read(sarif(entry, rules=[{"id": "B105"} | rule]))

    old, new = found("tangerine"), found("walrus")
    assert "tangerine" not in repr(old)
    assert (old[0].id, old[0].fingerprint) == (new[0].id, new[0].fingerprint)
    assert diff(old, new, Severity.P2).regression


def test_a_moved_result_is_old_and_a_second_one_is_new():
    old = read(sarif(result(line=3, snippet="run(a)", text="See line 3")))
    moved = result(uri="lib/app.py", line=9, snippet="run( a )", text="See line 9")
    assert not diff(old, read(sarif(moved)), Severity.P2).regression
    second = result(uri="lib/app.py", line=2, snippet="run(b)", text="See line 2")
    assert [f.location.line for f in diff(old, read(sarif(second, moved)), None).added] == [2]


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (sarif(invocations=[{"executionSuccessful": False}]), "$.runs[0] did not finish"),
        (sarif() | {"runs": [{"tool": {}}]}, "$.runs[0] did not finish"),
        (sarif() | {"runs": []}, "no tool ran"),
        (sarif() | {"version": "1.0.0"}, "SARIF 2.1.0"),
        (sarif(result(level="fatal")), "$.runs[0].results[0].level is 'fatal'"),
    ],
)
def test_a_log_that_may_hide_findings_is_refused(log, message):
    with pytest.raises(UserError) as refusal:
        read(log)
    assert message in str(refusal.value)


def test_an_accent_gives_one_finding_in_either_form():
    logs = (sarif(result(uri=f"{name}.py", text=name)) for name in ("caf\xe9", "cafe\u0301"))

    assert len(read_findings(list(map(document, logs))).findings) == 1
