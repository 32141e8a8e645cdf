"""The MCP server, through the SDK's own client."""

import json
import os
import re
import subprocess
import sys

import jsonschema
import pytest

from tests.support.agents import mcp_session
from tests.support.notes import notes_app, route
from tests.support.repos import Repo, clean_environment
from tests.support.systems import WINDOWS
from tests.support.terminals import Terminal
from tests.support.tokens import make_token

TOOLS = "scan gate fix coverage_emit coverage_check score backlog next diff validate schema explain"
P1 = {"id": "F1", "severity": "P1", "finding": "No backups", "category": "C1"}
PING = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
JUNIT = '<testsuite tests="1"><testcase name="works"/></testsuite>'


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The scan root: a repository whose branch adds a secret."""
    folder = tmp_path_factory.mktemp("mcp")
    repo = Repo.create(folder / "app", clean_environment(folder))
    repo.commit({"README.md": "# Demo\n", "web/index.js": "export const a = 1;\n"})
    repo.token = make_token("github-pat")
    repo.change({"config.js": f'export const token = "{repo.token}";\n'})
    if not WINDOWS:
        (repo.path / "out").symlink_to(folder)
    return repo


@pytest.fixture(scope="module")
def agent(app):
    env = app.env | {"CHECKYOURSELF_SCAN_ROOT": str(app.path)}
    with mcp_session(app.path.parent, env) as session:
        yield session


def test_the_tools_only_read_and_say_what_they_return(agent):
    assert sorted(agent.tools) == sorted([*TOOLS.split(), "describe", "map", "verify"])
    for tool in agent.tools.values():
        hints = tool.annotations
        assert hints.read_only_hint and not (hints.destructive_hint or hints.open_world_hint)
        assert tool.output_schema.keys() & {"properties", "anyOf"}, tool.name
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        jsonschema.Draft202012Validator.check_schema(tool.output_schema)
        assert {"project", "detail"} <= tool.input_schema["properties"].keys(), tool.name
        left_out = {"out", "json", "history", "note", "force", "format", "with", "tui"}
        assert left_out.isdisjoint(tool.input_schema["properties"])


def test_documents_have_their_inline_names(agent):
    required = {name: tool.input_schema["required"] for name, tool in agent.tools.items()}
    assert required["diff"] == ["old"]
    assert required["score"] == required["next"] == []
    assert required["coverage_check"] == ["coverage"]
    assert "artifact" in required["validate"]


def test_a_blocked_gate_is_a_result_without_the_secret(agent, app):
    result = agent.result("gate", base="main", min_score=None)
    assert result["verdict"] == "block"
    assert app.token not in json.dumps(result)


def test_project_is_relative_to_the_scan_root(agent, app):
    relative, absolute = (agent.result("scan", project=p) for p in ("web", str(app.path / "web")))
    assert relative["files_scanned"] == absolute["files_scanned"] == 1


def test_documents_may_be_json_or_text_and_may_repeat(agent):
    second = P1 | {"id": "F2", "severity": "P0", "finding": "Open bucket"}
    as_text = "\ufeff" + json.dumps([P1], indent=1).replace("\n", "\r\n")
    score = agent.full("score", findings=as_text, more_findings=[[second]], junit=JUNIT)
    assert (score["counts"]["P0"], score["counts"]["P1"]) == (1, 1)
    assert score["raw_score"] > agent.full("score", findings=[P1, second])["raw_score"]
    assert agent.result("score", findings=[])["score"] == 29


def test_a_document_may_be_a_path_from_the_project_or_the_root(agent, app, tmp_path):
    files = {"web/[id]/review.json": [P1], "both.json": [], "web/both.json": [P1]}
    app.write({path: json.dumps(content) for path, content in files.items()})
    for path in ("[id]/review.json", "web/[id]/review.json", str(app.path / "web/both.json")):
        assert agent.result("score", project="web", review=path)["counts"]["P1"] == 1
    assert "full path" in agent.error("score", project="web", review="both.json")["error"]
    assert agent.result("validate", artifact="version: 1", kind="config")["valid"]
    if not WINDOWS:
        (tmp_path / "theirs.json").write_text("[]")
        (app.path / "link.json").symlink_to(tmp_path / "theirs.json")
        os.mkfifo(app.path / "pipe.json")
        assert agent.error("score", findings="link.json")["code"] == "outside-scan-root"
        assert agent.error("score", findings="pipe.json")["code"] == "unreadable-file"


def test_a_compact_result_never_passes_for_the_findings(agent):
    for tool, argument in (("score", "findings"), ("diff", "old")):
        assert "compact" in agent.error(tool, **{argument: agent.result("scan")})["error"]


def test_the_prompt_names_only_real_tools_and_keeps_the_folder_as_data(agent):
    assert agent.prompts() == ["fix-blockers"]
    words, data = agent.prompt("fix-blockers", project="a\n```\nb").split("```json\n")
    assert json.loads(data.removesuffix("```\n")) == {"project": "a\n```\nb"}
    assert data.count("```") == 1
    assert (
        {"next", "verify", "gate"} <= set(re.findall(r"[Cc]all `(\w+)`", words)) <= set(agent.tools)
    )


def test_an_agent_fixes_a_blocker_and_sends_nothing_back(tmp_path, env):
    """Nothing is committed, so only the server's memory knows what the ids stood for."""
    repo = Repo.create(tmp_path / "app", env)
    repo.write(notes_app(route("/a/:id"), route("/b/:id"), route("/c/:id", "door")))
    with mcp_session(repo.path, env) as agent:
        first, second = sorted(
            agent.result("scan", severity="P1")["findings"], key=lambda f: f["at"]
        )
        assert agent.result("next")["progress"]["blockers"] == 2
        repo.write(notes_app(route("/a/:id", "door"), route("/b/:id"), route("/c/:id", "door")))
        assert agent.result("verify", id=first["id"])["verdict"] == "fixed"
        other = agent.result("verify", id=second["id"])
        assert other["verdict"] == "open" and "/b/:id" in other["finding"]["finding"]
        assert agent.result("verify", id=other["finding"]["id"])["verdict"] == "open"
        repo.write({".checkyourself.yml": "exclude: [src/routes.js]"})
        assert agent.result("verify", id=second["id"])["verdict"] == "unknown"


def test_the_map_comes_in_pages(tmp_path, env):
    repo = Repo.create(tmp_path / "app", env)
    repo.write(notes_app(*(route(f"/notes/{n}", *["door"] * (n % 2)) for n in range(60))))

    with mcp_session(repo.path, env) as agent:
        first = agent.result("map", only=["open"])
        rest = agent.result("map", only=["open"], offset=first["next_offset"])
        default = agent.tools["map"].input_schema["properties"]["limit"]["default"]

    assert (len(first["entry_points"]), first["matching"]) == (default, 30)
    assert (len(rest["entry_points"]), rest["next_offset"]) == (30 - default, None)


def test_look_ups(agent):
    assert agent.result("describe", command="gate")["effect"] == "read"
    assert "secret-exposed" in json.dumps(agent.result("explain", rule="secret-exposed"))


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("sacn", {}, "Did you mean 'scan'?"),
        ("github", {}, "There is no tool"),
        ("scan", {"out": "x.md"}, "no argument 'out'"),
        ("scan", {"deep": "yes"}, "'deep' must be of type boolean"),
        ("scan", {"project": "absent"}, "does not exist"),
        ("scan", {"project": "a\0b"}, "NUL"),
        ("scan", {"project": ".."}, "is outside"),
        pytest.param(
            "scan",
            {"project": "out"},
            "is outside",
            marks=pytest.mark.skipif(WINDOWS, reason="needs a symlink"),
        ),
        ("score", {"findings": [], "project": "/"}, "is outside"),
        ("gate", {"base": "--output=planted"}, "must name a branch"),
        ("gate", {"head": "absent"}, "absent"),
        ("gate", {"min_score": True}, "'min_score' must be of type integer"),
        ("gate", {"fail_on": "P9"}, "takes one of"),
        ("gate", {"base": "main", "staged": True}, "'base' and 'staged' do not go together"),
        ("diff", {}, "diff needs 'old'"),
        ("score", {"findings": "scan.json"}, "is no file"),
        ("score", {"findings": "web"}, "is no file"),
        ("score", {"findings": "config.js"}, "whose name ends in"),
        ("score", {"findings": "../scan.json"}, "is outside"),
        ("explain", {"project": ".."}, "is outside"),
        ("scan", {"detail": "most"}, "takes one of"),
        ("scan", {"detail": "full", "severity": "P0"}, "does not go with it"),
        ("scan", {"limit": 0}, "from 1 to"),
        ("verify", {"id": "no-ci-000000000000"}, "cannot be told"),
        ("score", {"findings": 3}, "must be a document"),
        ("score", {"findings": [{"severity": "P7", "finding": "X"}]}, "P7"),
        ("describe", {"with": ["sh"]}, "no argument 'with'"),
        ("describe", {"command": "nothing"}, "Valid: scan"),
    ],
)
def test_a_bad_call_is_a_tool_error_and_the_server_lives_on(agent, tool, arguments, said):
    assert said in agent.error(tool, **arguments)["error"]
    assert agent.result("next", findings=[P1])["causes"][0]["id"] == "F1"


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_any_file_name_can_be_sent(agent, app):
    app.write({"odd/caf\udce9.js": f'export const token = "{app.token}";\n'})
    findings = agent.result("scan", project="odd")["findings"]
    assert any(finding["at"].startswith("caf") for finding in findings)
    assert agent.full("scan", project="odd")["findings"][0]["location"]["path"].startswith("caf")


def test_ctrl_c_stops_a_server_that_was_started_by_hand(shop):
    with Terminal([*shop.command, "mcp"], shop.path, shop.env) as terminal:
        terminal.read_until("Waiting for an MCP client")
        terminal.type(PING)
        terminal.read_until('"result"')
        terminal.type("\x03")
        assert terminal.finish()[0] == 130


def test_a_client_that_stops_listening_ends_the_server_quietly(shop):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"input": PING, "stdout": writer, "stderr": subprocess.PIPE, "text": True}
    done = subprocess.run([*shop.command, "mcp"], env=shop.env, **streams)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("module", "argv", "extra"),
    [("mcp", ["mcp"], "mcp"), ("textual", ["describe", "--tui"], "tui")],
)
def test_a_missing_extra_says_how_to_install_it(shop, module, argv, extra):
    hide = f"import sys; sys.modules[{module!r}] = None"
    script = f"{hide}; from checkyourself.__main__ import main; sys.exit(main({argv}))"
    done = shop.run(sys.executable, "-c", script)
    assert done.returncode == 2 and f"pip install '.[{extra}]'" in done.stderr
