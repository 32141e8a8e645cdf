"""The derived files, and the snippets that docs/mcp.md asks people to paste."""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from checkyourself import __version__, generate
from checkyourself.interface.parser import parse
from tests.support.repos import ROOT
from tests.support.tokens import make_token

HAND_WRITTEN = ("README.md", "docs/mcp.md", "action.yml", ".pre-commit-hooks.yaml")


def snippets(language):
    page = (ROOT / "docs/mcp.md").read_text("utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page)


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "docs/rules").mkdir(parents=True)
    for name in HAND_WRITTEN:
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def test_the_derived_files_are_current(capsys):
    assert generate.main(["--check"]) == 0, capsys.readouterr().out


def test_drift_is_reported_and_then_repaired(checkout, capsys):
    assert generate.main([str(checkout)]) == 0
    readme = (checkout / "README.md").read_text("utf-8") + "\nKept.\n"
    edited = readme.replace("<!-- /commands -->", "| extra |\n<!-- /commands -->")
    (checkout / "README.md").write_text(edited, "utf-8")
    (checkout / "docs/rules/gone.md").write_text("A family that was removed.")
    capsys.readouterr()

    assert generate.main([str(checkout), "--check"]) == 1
    named = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert named == ["README.md", "docs/rules/gone.md"]
    assert (checkout / "README.md").read_text("utf-8") == edited

    assert generate.main([str(checkout)]) == 0
    assert (checkout / "README.md").read_text("utf-8") == readme
    assert not (checkout / "docs/rules/gone.md").exists()


def test_a_lost_marker_stops_it_before_anything_is_written(checkout, capsys):
    (checkout / "README.md").write_text("<!-- commands -->\nMy own words.\n")
    with pytest.raises(SystemExit):
        generate.main([str(checkout)])
    assert "<!-- /commands -->" in capsys.readouterr().err
    assert not (checkout / "manifest.json").exists()


def test_the_manifest_s_entry_points_are_real():
    manifest = json.loads((ROOT / "manifest.json").read_bytes())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    entries = manifest["entrypoints"]
    assert manifest["version"] == __version__
    assert project["scripts"] == {entries["cli"]: "checkyourself.__main__:main"}
    for entry in entries.values():
        program, *words = entry.removeprefix("python -m ").split()
        assert parse(words, {}) if program == entries["cli"] else (ROOT / entry).exists(), entry


def test_the_action_s_defaults_mean_what_no_input_means():
    inputs = yaml.safe_load((ROOT / "action.yml").read_bytes())["inputs"]
    defaults = {f"INPUT_{name.upper()}": entry["default"] for name, entry in inputs.items()}
    literal = {name: value for name, value in defaults.items() if "${{" not in value}
    given, absent = (parse(["github"], variables).values for variables in (literal, {}))
    assert inputs and all((given[key] or None) == (absent[key] or None) for key in absent)


def test_each_client_s_entry_starts_the_server():
    entries = [json.loads(text).get("mcpServers") for text in snippets("json")]
    entries += [tomllib.loads(text)["mcp_servers"] for text in snippets("toml")]
    servers = [entry["checkyourself"] for entry in entries if entry]
    assert [parse(server["args"], {}).command.name for server in servers] == ["mcp"] * 3


def test_the_stop_hook_sends_an_agent_back_once(repo):
    script = next(text for text in snippets("sh") if text.startswith("#!"))
    hooks = json.loads(snippets("json")[-1])["hooks"]
    repo.commit({".claude/gate.sh": script})
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(name, **event):
        env = {"CLAUDE_PROJECT_DIR": str(repo.path), "PATH": path}
        command = hooks[name][0]["hooks"][0]["command"]
        return repo.run(
            "sh", "-c", command, env=env, input=json.dumps({"session_id": "a-1"} | event)
        )

    def stop(again=False):
        return run("Stop", stop_hook_active=again)

    assert stop().returncode == run("SessionStart").returncode == stop().returncode == 0
    repo.commit({"config.js": f'export const token = "{make_token("github-pat")}";\n'})
    assert run("SessionStart", source="resume").returncode == 0
    blocked = stop()
    assert blocked.returncode == 2 and "config.js" in blocked.stderr
    assert stop(again=True).returncode == 1
    shutil.rmtree(repo.path / ".git")
    assert stop().returncode == 1
