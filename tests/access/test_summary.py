"""How a gate shows what a change does to access."""

import jsonschema
import pytest

from checkyourself.render.annotations import annotations
from checkyourself.render.json import gate_json
from checkyourself.render.markdown import summary
from checkyourself.render.sarif import sarif_log
from checkyourself.render.terminal.gate import gate_text
from checkyourself.render.terminal.page import Page
from tests.support.gates import run_gate
from tests.support.notes import ROUTES, notes_app, route
from tests.support.schemas import strict_schema

TITLE = "What this change does to access"
ADMIN = 'only("ADMIN")'


def views(result, **options):
    return summary(result), gate_text(result, Page(110), **options)


def test_a_pass_has_a_line_for_each_shift(repo):
    gone = 'router.get("/gone", door, (req, res) => res.json(req.user));\n'
    repo.commit(notes_app(gone, route("/same", "door"), route("/tighter", "door")))
    repo.change(
        notes_app(route("/same", "door"), route("/tighter", "door", ADMIN), route("/new", "door"))
    )

    result = run_gate(repo)

    data = gate_json(result)
    jsonschema.validate(data, strict_schema("gate"))
    assert not result.blocked
    assert [(change["shift"], change["subject"]) for change in data["access"]] == [
        ("added", "DELETE /api/new"),
        ("tightened", "DELETE /api/tighter"),
        ("removed", "GET /api/gone"),
    ]
    for text in views(result):
        assert f"{TITLE} (1 added, 1 tightened, 1 removed)" in text
        assert "`DELETE /api/tighter` now needs the role `ADMIN`" in text
        assert "/api/same" not in text


def test_it_is_absent_when_access_is_the_same(repo):
    repo.commit(notes_app(route("/a", "door")))
    repo.change(notes_app("// Notes.\n", route("/a", "door")))

    result = run_gate(repo)

    assert gate_json(result)["access"] == []
    assert not any(TITLE in text for text in views(result))


@pytest.fixture
def many_opened(repo):
    routes = [route(f"/teams/:team/notebooks/{n}/notes/:id", "door", ADMIN) for n in range(300)]
    repo.commit(app := notes_app(*routes))
    repo.change({"src/base.js": app["src/base.js"].replace("req.user.role === role", "true")})
    return run_gate(repo)


def test_hundreds_of_lines_are_counted_and_cut(many_opened):
    page, text = views(many_opened)

    assert len(gate_json(many_opened)["access"]) == 300
    assert "(300 opened)" in page and "150 more did not fit" in page
    assert page.partition("<details>")[0].count("Opened") == 15
    assert "and 288 more (-v shows each)" in text
    assert views(many_opened, verbose=True)[1].count("  opened") == 300
    short = summary(many_opened, most_bytes=8000)
    assert len(short.encode()) <= 8000
    assert "(300 opened)" in short and "protection-removed" in short

    [annotation] = annotations(many_opened).splitlines()
    assert "file=src/base.js" in annotation and "and 295 more" in annotation


def test_a_removed_protection_reads_the_same_in_every_format(repo):
    repo.commit(notes_app(route("/a", "door", ADMIN)))
    repo.change(notes_app(route("/a", "door")))

    result = run_gate(repo)

    [found] = [r for r in sarif_log(result)["runs"][0]["results"] if "protection" in r["ruleId"]]
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == ROUTES
    for text in (*views(result), annotations(result), found["message"]["text"]):
        assert "needed the role `ADMIN`" in text and "src/base.js" in text
