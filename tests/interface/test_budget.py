"""No tool's default result passes the budget, and paging loses no row."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checkyourself.documents.kinds import ACCEPTED_NAMES
from checkyourself.interface.budget import Window, fitted, sent
from checkyourself.interface.declaration import Pages
from checkyourself.interface.registry import all_commands
from tests.support.agents import mcp_session
from tests.support.audits import coverage, finding, unknown
from tests.support.notes import notes_app, route
from tests.support.repos import Repo, clean_environment
from tests.support.tokens import make_token

# Each of these grows as JSON spells it out.
LONG = '"\\\U000e0041 wide ' * 4000
TABLES = 60
MANY = [finding(f"F-{n}", "P0", rule="one", cause="One", location=f"a{n}.js:1") for n in range(300)]
HUGE = [
    finding(f"{n}{LONG}", "P0", finding=LONG, recommended_fix=LONG, evidence=[LONG] * 25)
    for n in range(3)
]


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    """Every call through this session is held to the budget."""
    folder = tmp_path_factory.mktemp("budget")
    repo = Repo.create(folder / "app", clean_environment(folder))
    repo.commit(notes_app(route("/old", "door")))
    routes = (route(f"/{'deep/' * 200}{n}/:id") for n in range(40))
    tables = (f"create table {'t' * 50}{n} (id int, email text);\n" for n in range(TABLES))
    tokens = enumerate(make_token("github-pat", seed) for seed in range(30))
    keys = {f"{'keys/' * 30}{n}.js": f'const t = "{token}";' for n, token in tokens}
    sql = {"supabase/migrations/1_tables.sql": "".join(tables)}
    waivers = "".join(f"- {{id: no-ci-{n:012}, reason: {'why ' * 200}}}\n" for n in range(100))
    config = {".checkyourself.yml": f"suppress:\n{waivers}"}
    repo.change(notes_app(route("/old", "door"), *routes) | sql | keys | config)
    with mcp_session(repo.path, repo.env) as session:
        yield session


def test_every_tool_stays_within_it_on_a_large_project(agent):
    id = agent.result("scan", match="handler")["findings"][0]["id"]
    needed = {
        "diff": {"old": []},
        "verify": {"id": id},
        "coverage_check": {"coverage": coverage()},
        "validate": {"artifact": ".checkyourself.yml"},
        "schema": {"name": "gate"},
    }
    for name, tool in agent.tools.items():
        most = {"limit": 1_000_000} if "limit" in tool.input_schema["properties"] else {}
        assert agent.result(name, **needed.get(name, {}))
        assert agent.result(name, **needed.get(name, {}), **most)
    assert len(json.dumps(agent.full("scan"))) > 100_000


@pytest.mark.parametrize("findings", [MANY, HUGE], ids=["many", "huge"])
def test_it_holds_for_supplied_documents(agent, findings):
    rows = coverage(unknown(LONG[:5000], *"abcdefghijklmnopqrstuvwxyz"))
    for tool in ("next", "backlog", "score"):
        assert agent.result(tool, findings=findings, coverage=rows)["matching"]
    assert agent.result("diff", old=[], new=findings)["regressions"]
    assert agent.result("coverage_emit", findings=rows | {"findings": []})["surfaces"]
    assert agent.result("coverage_check", coverage=[{"id": LONG[:99]}] * 900)["errors"]
    broken = {"findings": [{"severity": LONG[:500]}] * 200}
    assert not agent.result("validate", kind="scan", artifact=broken)["valid"]


def test_it_holds_for_references_and_errors(agent):
    for name in ACCEPTED_NAMES:
        assert "$schema" in agent.result("schema", name=name)
    for command in all_commands():
        assert agent.result("describe", command=command.name)["name"] == command.name
    assert agent.result("explain")["next_offset"] is None
    for tool, argument in (("explain", "rule"), ("describe", "command"), ("scan", "project")):
        assert agent.error(tool, **{argument: LONG})
    assert agent.error(LONG) and agent.error("scan", **{LONG: 1})


def test_pages_hold_every_row_once(agent):
    every = [finding["id"] for finding in agent.full("scan")["findings"]]
    pages = list(agent.pages("scan", limit=1000))
    assert len(pages) > 1 and [f["id"] for page in pages for f in page["findings"]] == every
    pages = list(agent.pages("map", limit=1000))
    assert sum(len(page["entry_points"]) + len(page["tables"]) for page in pages) == 41 + TABLES
    assert agent.result("scan", offset=10_000)["findings"] == []


def test_filters_keep_the_counts_whole(agent):
    whole, secrets = agent.result("scan"), agent.result("scan", match="SECRET-exposed keys/")
    assert (secrets["matching"], secrets["counts"]) == (30, whole["counts"])
    serious = agent.result("scan", severity="P1")["matching"]
    assert serious == whole["counts"]["P0"] + whole["counts"]["P1"] < whole["matching"]


def test_a_text_that_must_be_whole_is_left_out_rather_than_cut():
    pages = Pages(("fixes",), whole=("patch",))
    results = [
        fitted({"patch": "+" * n, "fixes": [1]}, pages, Window(), 20_000) for n in (9000, 30_000)
    ]
    assert [result["patch"] for result in results] == ["+" * 9000, None]
    assert "30,000 characters" in results[1]["too_long"]


texts = st.builds(lambda unit, n: unit * n, st.text(max_size=2), st.sampled_from([1, 90, 2500]))
lists = st.builds(lambda text, n: [text] * n, texts, st.sampled_from([0, 3, 30]))
records = st.dictionaries(st.sampled_from("abcde"), texts | lists, max_size=3)


@settings(max_examples=40)
@given(records, st.lists(records, max_size=5))
def test_any_rows_fit_and_paging_ends(frame, rows):
    offset, seen = 0, 0
    while offset is not None:
        page = fitted(frame | {"rows": rows}, Pages(("rows",)), Window(offset), 18_000)
        assert len(sent(page)) <= 18_000 and (page["rows"] or not rows)
        offset, seen = page["next_offset"], seen + len(page["rows"])
    assert seen == len(rows)
