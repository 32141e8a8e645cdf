"""What a coverage file claims is checked against the project, in score, scan and gate alike."""

import json
from pathlib import Path

import pytest

from tests.support.audits import coverage, finding, not_applicable, passed, unknown
from tests.support.tokens import make_token

CONFIG = {".checkyourself.yml": "coverage: review.json\nfail_on: P0\n"}
RUN = {"id": 1, "status": "completed", "conclusion": "success"}


@pytest.fixture
def app(repo):
    repo.commit({"src/auth.py": "def check(): ...\n"})
    return repo


@pytest.fixture
def flawless(app):
    app.commit({".checkyourself.yml": "rules: {no-tests: off, no-ci: off}\n"})
    return app


def score(cli, rows, *more, findings=()):
    return cli.json("score", "--findings", list(findings), "--coverage", rows, *more)


def committed(rows):
    return CONFIG | {"review.json": json.dumps(rows)}


def junit(case=""):
    Path("junit.xml").write_text(f"<testsuite><testcase/><testcase>{case}</testcase></testsuite>")
    return "--junit", "junit.xml"


def test_honest_evidence_reaches_100_and_each_fake_does_not(cli, flawless):
    honest = coverage(passed("src/auth.py:1 guards /api/users in Next.js"))
    deferred = [finding("A", "P0", "C1", status="deferred")]
    here = ("--project", flawless.path)
    assert score(cli, honest, *here)["score"] == 100
    assert score(cli, coverage(passed("src/invented.py:1")), *here)["score"] == 29
    assert score(cli, coverage(not_applicable()), *here)["score"] <= 84
    assert score(cli, honest, *here, findings=deferred)["score"] == 82


def test_one_invented_path_among_real_ones_spoils_its_row_and_is_named(cli, flawless):
    rows = coverage(S05=passed("src/auth.py", "src/roles.py:4"))
    data = score(cli, rows, "--project", flawless.path)
    (needed,) = data["manual_evidence_needed"]
    assert (data["score"], needed["surface"]) == (84, "S05")
    assert "src/roles.py" in needed["needed"][0]
    check = cli.json("coverage", "--check", rows, "--project", flawless.path, code=1)
    assert [error["surface"] for error in check["errors"]] == ["S05"]


def test_a_supplied_scan_refutes_not_applicable_and_fills_the_gaps(cli, app):
    scan = cli.json("scan", app.path)

    def secrets(row):
        data = cli.json("score", "--findings", scan, "--coverage", coverage(S08=row))
        return data["per_category"][2]["coverage_status"]

    assert secrets(not_applicable()) == "Unknown"
    assert secrets(unknown("A look at the host")) == "Unknown"
    assert secrets(None) == secrets({"status": None}) == "Pass"


@pytest.fixture
def leaking(app):
    app.commit({"key.py": f"KEY = '{make_token('github-pat')}'\n"})
    return app


def leak_in(data):
    (found,) = (each for each in data["findings"] if each["rule"] == "secret-exposed")
    return found


@pytest.mark.parametrize(
    "edit",
    [
        None,
        {"status": "fixed"},
        {"status": "accepted-risk"},
        {"severity": "P3"},
        {"category": "C9"},
    ],
)
def test_the_open_findings_of_the_projects_own_scan_count(cli, leaking, edit):
    scan = cli.json("scan", leaking.path)
    leak = leak_in(scan)
    others = [each for each in scan["findings"] if each != leak]
    words = ("--findings", others + ([leak | edit] if edit else []), "--coverage", coverage())

    data = cli.json("score", *words, "--project", leaking.path)
    report = cli.json("report", *words, "--project", leaking.path)

    assert (data["score"], data["counts"]) == (49, scan["counts"])
    (warning,) = data["warnings"]
    assert leak["id"] in warning
    assert leak_in(report) == leak
    assert report["first_approval_batch"] == [leak["id"]]


def test_a_finding_that_was_supplied_counts_once_even_after_it_moved(cli, leaking):
    scan = cli.json("scan", leaking.path)
    leaking.git("mv", "key.py", "moved.py")

    data = cli.json("score", "--findings", scan, "--project", leaking.path)

    assert (data["counts"], data["warnings"]) == (scan["counts"], [])


def test_a_finding_that_the_project_waives_does_not_count(cli, leaking):
    leaking.commit({".checkyourself.yml": "suppress: [{id: secret-exposed, reason: Revoked}]\n"})

    assert score(cli, coverage(), "--project", leaking.path)["counts"]["P0"] == 0


def test_a_reviewers_text_does_not_show_a_secret_of_the_project(cli, app):
    password = make_token("password")
    app.commit({".env": f"ADMIN_PASSWORD={password}\n"})
    review = [finding(evidence=[f"I signed in with {password}"], verification=password)]

    report = cli("report", "--findings", review, "--project", app.path, "--format", "json")

    assert "I signed in with" in report.out and password not in report.out


def test_a_pattern_takes_every_report_once(cli):
    for path, case in {"a/junit.xml": "", "b/.out/junit.xml": "<failure/>", "[c].xml": ""}.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(f"<testsuite><testcase>{case}</testcase></testsuite>")

    def tally(*patterns):
        words = (word for pattern in patterns for word in ("--junit", pattern))
        return score(cli, coverage(), *words)["per_category"][4]["evidence_reviewed"][-1]

    assert "1 passed, 1 failed" in tally("**/junit.xml", "./a/*.xml")
    assert "1 passed, 0 failed" in tally(Path.cwd() / "a/**")
    assert "1 passed, 0 failed" in tally("[c].xml")
    assert "No file matches 'c/*.xml'" in cli.error("score", "--findings", [], "--junit", "c/*.xml")


def test_receipts_settle_their_rows_and_a_failure_beats_a_claim(cli):
    waiting = coverage(S11=unknown("A test run"), S12=unknown("A CI run"))
    assert score(cli, waiting)["score"] == 90
    assert score(cli, waiting, *junit(), "--ci-run", RUN)["score"] == 100
    assert score(cli, coverage(), *junit("<failure/>"))["score"] == 90
    assert score(cli, coverage(), "--ci-run", RUN | {"conclusion": "failure"})["score"] == 90


def test_a_receipt_does_not_make_up_for_a_file_that_was_not_understood(cli, app):
    app.commit({".github/workflows/ci.yml": "on: [push\njobs: {"})
    row = cli.json("scan", app.path, "--ci-run", RUN)["surfaces"][11]
    assert (row["id"], row["status"]) == ("S12", "Unknown")
    assert "ci.yml" in row["missing_evidence"][0]


def test_a_committed_file_backs_a_scan(cli, app):
    app.commit(committed(coverage(S05=passed("src/auth.py"), S10=passed("docs/privacy.md"))))
    scan = cli.json("scan", app.path)
    statuses = {row["id"]: row["status"] for row in scan["surfaces"]}
    assert [statuses[id] for id in ("S05", "S18", "S10")] == ["Pass", "Pass", "Unknown"]
    assert scan["score"]["score_mode"] == "coverage-backed"
    assert cli.json("score", "--findings", scan)["score"] == scan["score"]["score"]
    assert "docs/privacy.md" in cli("scan", app.path).out


def test_a_change_cannot_raise_its_own_score(cli, app):
    app.commit(committed(coverage(unknown("A review"))))
    app.change(committed(coverage()))
    words = ("gate", app.path, "--base", "main")
    gate = cli.json(*words)
    assert gate["head"]["score"] == gate["base"]["score"]
    assert [waiver["kind"] for waiver in gate["waivers_added"]] == ["coverage"]
    assert cli.json(*words, "--trust-waivers")["head"]["score"] > gate["head"]["score"]
    with_tests = cli.json(*words, *junit())
    assert with_tests["head"]["score"] == with_tests["base"]["score"] > gate["base"]["score"]


def test_deleting_a_cited_file_lowers_the_score(cli, app):
    app.commit(committed(coverage(S18=passed("restore.md"))) | {"restore.md": "Tried in May\n"})
    app.change({"restore.md": None})
    gate = cli.json("gate", app.path, "--base", "main")
    assert gate["head"]["score"] < gate["base"]["score"]


@pytest.mark.parametrize("broken", ["{", None])
def test_a_broken_file_stops_all_but_the_change_that_repairs_it(cli, app, broken):
    app.commit(committed(coverage()))
    app.change({"review.json": broken})
    assert "review.json" in cli.error("scan", app.path)
    assert "review.json" in cli.error("gate", app.path, "--base", "main")
    app.git("branch", "--force", "main")
    app.commit(committed(coverage()))
    assert cli.json("gate", app.path, "--base", "main")["verdict"] == "pass"
