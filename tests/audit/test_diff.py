import json

import pytest

from tests.support.audits import finding, result, sarif
from tests.support.tokens import make_token


@pytest.mark.parametrize(
    ("old", "new", "types"),
    [
        ([], [finding()], ["newly_open"]),
        ([], [finding(severity="P2")], []),
        ([], [finding(status="fixed")], []),
        ([finding(status="fixed")], [finding()], ["reopened"]),
        ([finding(severity="P2")], [finding()], ["severity_escalated"]),
        ([finding(severity="P0")], [finding()], []),
        ([finding("A")], [finding("B")], ["newly_open"]),
        ([finding("A", fingerprint="x")], [finding("B", fingerprint="x")], []),
    ],
)
def test_only_a_regression_fails_and_only_with_ci(cli, old, new, types):
    words = ("diff", "--old", old, "--new", new)
    data = cli.json(*words, "--ci", code=int(bool(types)))
    assert [regression["type"] for regression in data["regressions"]] == types
    assert cli(*words, "--ci").code == int(bool(types))
    done = cli(*words)
    assert done.code == 0
    assert done.out.startswith("REGRESSION" if types else "NO REGRESSION")


def test_each_kind_of_change_is_listed(cli):
    old = [finding("same", evidence=["a:1", "b:1"]), *map(finding, ("gone", "closed", "eased"))]
    new = [
        finding("same", evidence=["b:1", "c:1"]),
        finding("closed", status="fixed"),
        finding("eased", "P3"),
        finding("new", "P2"),
    ]
    data = cli.json("diff", "--old", old, "--new", new)
    assert [f["id"] for f in data["added"]] == ["new"]
    assert [f["id"] for f in data["resolved"]] == ["closed", "gone"]
    assert data["unchanged"] == ["same"]
    assert data["status_changes"] == [{"id": "closed", "old_status": "open", "new_status": "fixed"}]
    assert data["severity_changes"] == [{"id": "eased", "old_severity": "P1", "new_severity": "P3"}]
    (change,) = data["evidence_changes"]
    assert change == {"id": "same", "evidence_added": ["c:1"], "evidence_resolved": ["a:1"]}
    assert (data["old_counts"]["P1"], data["new_counts"]["P1"]) == (4, 1)
    assert cli.json("diff", "--old", old, "--new", new, "--fail-on", "P2")["regression"]
    assert "was P1 open, now P3 open" in cli("diff", "--old", old, "--new", new).out


def test_reordering_findings_with_one_title_and_no_id_changes_nothing(cli):
    twins = [{"severity": severity, "title": "No auth check"} for severity in ("P0", "P2")]
    assert not cli.json("diff", "--ci", "--old", twins, "--new", twins[::-1])["severity_changes"]


def test_a_scan_and_its_own_sarif_hold_the_same_findings(cli, repo):
    repo.commit({"a.js": f"const key = '{make_token('github-pat')}'\n"})
    scan, log = cli.json("scan", repo.path), cli("scan", repo.path, "--format", "sarif").out
    diff = cli.json("diff", "--ci", "--old", scan, "--new", json.loads(log))
    assert diff["unchanged"] == [entry["id"] for entry in scan["findings"]] != []


def scan_of(*findings, **more):
    return {"schema": "checkyourself-scan/1", "findings": list(findings)} | more


def test_a_file_that_one_scan_could_not_read_resolves_nothing_and_holds_nothing_old(cli):
    seen = scan_of(finding(location="a.ts:3"))
    unread = scan_of(skipped=[{"path": "a.ts", "reason": "not readable"}])
    diff = cli.json("diff", "--old", seen, "--new", unread)
    assert (diff["resolved"], diff["warnings"]) == ([], ["The new scan could not read a.ts."])
    assert cli.json("diff", "--old", unread, "--new", seen)["regression"]


def test_a_moved_finding_keeps_its_waiver_and_an_unmoved_one_can_lose_it(cli):
    waiver = {"source": "config", "reason": "Public page"}
    old = [finding("A", fingerprint="f", status="suppressed", waiver=waiver)]
    for id, regressions in (("B", []), ("A", ["reopened"])):
        diff = cli.json("diff", "--old", old, "--new", [finding(id, fingerprint="f")])
        assert [change["type"] for change in diff["regressions"]] == regressions


def test_dropping_deep_is_not_taken_for_a_fix_in_silence(cli):
    diff = cli.json("diff", "--old", scan_of(finding(), deep=True), "--new", scan_of())
    assert "--deep" in diff["warnings"][0]


def test_it_names_the_pairs_that_it_cannot_vouch_for(cli):
    def warnings(old, new):
        data = cli.json("diff", "--old", old, "--new", new)
        assert not data["regression"]
        return " ".join(data["warnings"])

    before, after = (sarif(result(snippet=code, level="error")) for code in ("f(a)", "g(b)"))
    assert "followed by a new one" in warnings(before, after)
    assert "cannot tell" not in warnings(before, before)
