"""The docs' commands and sample documents, run as written."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from checkyourself.documents.kinds import ACCEPTED_NAMES
from checkyourself.documents.schemas.config import CONFIG, WAIVER
from checkyourself.documents.schemas.shapes import FINDING_ALIASES
from tests.support.notes import notes_app, route
from tests.support.repos import ROOT


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"))


@pytest.mark.parametrize("page", ["AGENTS.md", "docs/audit.md"])
def test_the_loop_runs_as_written(cli, repo, monkeypatch, page):
    monkeypatch.chdir(repo.path)
    Path("review.json").write_text(blocks("docs/audit.md", "json")[0])
    for line in "\n".join(blocks(page, "sh")).splitlines():
        words = shlex.split(line.replace("RULE", "no-ci"), comments=True)
        if words[:1] == ["checkyourself"] and ".sarif" not in line:
            done = cli(*words[1:])
            assert done.code == 0, line + done.out + done.err
    assert "Deleting an account" in Path("report.md").read_text("utf-8")


def test_the_short_loop_runs_as_written(cli, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    repo.commit(notes_app(route("/a/:id"), route("/b/:id", "door")))
    id = cli.json("next")["finding_ids"][0]
    lines = blocks("docs/loop.md", "sh")[0].replace(" ID", f" {id}").splitlines()
    words = [shlex.split(line, comments=True)[1:] for line in lines]
    assert cli(*words[-1]).code == 0
    assert [cli(*each).code for each in words] == [0] * 4


def test_the_sample_documents_are_valid_and_every_kind_is_listed(cli):
    (finding,), coverage = map(json.loads, blocks("docs/documents.md", "json"))
    assert cli.json("validate", "--kind", "finding", finding)["valid"]
    assert cli.json("validate", "--kind", "coverage", coverage)["valid"]
    page = (ROOT / "docs/documents.md").read_text("utf-8")
    first_cells = " ".join(re.findall(r"(?m)^\| ([^|]+)", page))
    assert [name for name in ACCEPTED_NAMES if f"`{name}`" not in first_cells] == []


def named_in(table):
    return set(re.findall(r"`([a-z_]+)`", table))


def test_the_pages_list_the_keys_that_the_schemas_state():
    config = (ROOT / "docs/config.md").read_text("utf-8")
    first_cells = " ".join(re.findall(r"(?m)^\| (`[^|]+)", config))
    assert named_in(first_cells) == {*CONFIG["properties"], *WAIVER["properties"]} - {
        "version",
        "$schema",
    }
    page = (ROOT / "docs/documents.md").read_text("utf-8")
    for key, aliases in FINDING_ALIASES.items():
        assert set(aliases) <= named_in(re.findall(rf"(?m)^\| `{key}`.*", page)[-1])


def test_init_writes_the_workflow_that_the_docs_recommend(cli, repo):
    assert "replace OWNER" in cli("init", repo.path, "--workflow").out
    written = (repo.path / ".github/workflows/checkyourself.yml").read_text()
    assert yaml.safe_load(written) == yaml.safe_load(blocks("docs/action.md", "yaml")[0])
