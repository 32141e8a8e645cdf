import json
import os
import sys
from pathlib import Path

import pytest
import yaml
from pre_commit.clientlib import load_config

from checkyourself.documents.precommit import CONFIG_PATH, HOOK_TYPES
from checkyourself.documents.starters import CONTEXT_PATH, COVERAGE_PATH, WORKFLOW_PATH
from tests.support.systems import needs_symlinks
from tests.support.tokens import make_token

EVERYTHING = ("--workflow", "--pre-commit", "--from", "acme/checkyourself@v2.1.0")
THEIRS = "repo: https://example.invalid/hooks\n{0}rev: v1 # pinned\n{0}hooks:\n{0}- id: tidy"


def init(cli, folder, *more):
    return {file["path"]: file["action"] for file in cli.json("init", folder, *more)["files"]}


def contents(repo):
    paths = (path for path in repo.path.rglob("*") if ".git" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_the_starter_files_work_and_a_second_run_changes_nothing(cli, repo):
    before = cli.json("scan", repo.path)["score"]
    names = [".checkyourself.yml", COVERAGE_PATH, ".gitignore", CONTEXT_PATH]
    assert init(cli, repo.path) == dict.fromkeys(names, "created")
    after = cli.json("scan", repo.path)["score"]
    assert (after["score"], after["score_mode"]) == (before["score"], before["score_mode"])
    assert cli.json("validate", repo.path / ".checkyourself.yml")["valid"]
    assert cli.json("validate", repo.path / COVERAGE_PATH)["valid"]
    assert repo.git("check-ignore", CONTEXT_PATH, COVERAGE_PATH) == CONTEXT_PATH
    init(cli, repo.path, *EVERYTHING)
    written = contents(repo)
    assert set(init(cli, repo.path, *EVERYTHING).values()) == {"left"}
    assert contents(repo) == written


def test_the_settings_that_the_config_suggests_are_valid(cli, repo):
    init(cli, repo.path)
    settings, _, suggestions = (repo.path / ".checkyourself.yml").read_text().rpartition("\n\n")
    Path("all.yml").write_text(f"{settings}\n{suggestions.replace('# ', '')}")
    assert cli.json("validate", "all.yml")["valid"]


def test_only_force_replaces_a_file_and_gitignore_only_grows(cli, repo):
    mine = {".checkyourself.yaml": "fail_on: P0\n", COVERAGE_PATH: "mine", WORKFLOW_PATH: "mine"}
    repo.commit(mine | {".gitignore": b"\xef\xbb\xbfdist\r\n.env"})
    actions = init(cli, repo.path, "--workflow")
    assert {name: (repo.path / name).read_text() for name in mine} == mine
    assert [actions[name] for name in (*mine, ".gitignore")] == [*["left"] * 3, "updated"]
    actions = init(cli, repo.path, "--workflow", "--force")
    assert [actions[name] for name in mine] == ["replaced"] * 3
    ignored = (repo.path / ".gitignore").read_bytes()
    assert ignored.startswith(b"\xef\xbb\xbfdist\r\n.env\r\n")
    assert ignored.endswith(b".generated.*\r\n")


def test_it_supplies_the_coverage_file_that_a_config_names(cli, repo):
    repo.commit({".checkyourself.yml": "coverage: docs/review.json\n"})
    assert init(cli, repo.path)["docs/review.json"] == "created"
    assert cli("scan", repo.path).code == 0


def test_a_repository_cannot_send_a_write_elsewhere(cli, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    needs_symlinks()
    (repo.path / ".checkyourself").symlink_to(outside)
    assert "symlink" in cli.error("init", repo.path)
    assert sorted(os.listdir(repo.path)) == [".checkyourself", ".git", "README.md"]
    for path in ("../outside/a.json", outside / "a.json", ".git/hooks/a.json"):
        repo.write({".checkyourself.yml": f"coverage: {path}\n"})
        cli("init", repo.path)
    assert not os.listdir(outside)
    assert not (repo.path / ".git/hooks/a.json").exists()


def test_an_app_in_a_monorepo_keeps_the_root_config_and_is_named_in_both_gates(cli, repo):
    repo.git("branch", "--move", "master")
    repo.commit({".checkyourself.yml": "fail_on: P0\n", "apps/web/index.js": ""})
    assert init(cli, repo.path / "apps/web", *EVERYTHING)["../../.checkyourself.yml"] == "left"
    workflow = yaml.load((repo.path / WORKFLOW_PATH).read_text(), yaml.BaseLoader)
    assert workflow["on"]["push"]["branches"] == ["master"]
    step = workflow["jobs"]["checkyourself"]["steps"][-1]
    assert step == {"uses": "acme/checkyourself@v2.1.0", "with": {"path": "apps/web"}}
    (entry,) = load_config(repo.path / CONFIG_PATH)["repos"]
    assert (entry["repo"], entry["rev"]) == ("https://github.com/acme/checkyourself", "v2.1.0")
    assert [hook["args"] for hook in entry["hooks"]] == [["apps/web"]] * 2


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment",
        "repos: [] # none yet\nfail_fast: true\n",
        "repos:\n# none yet\n",
        f"# Top\nrepos:\n- {THEIRS.format('  ')} # last",
        f"---\nrepos:\n    -   {THEIRS.format(' ' * 8)}\n\n# About ci\nci:\n  skip: [tidy]\n",
        f"repos:\n- {THEIRS.format('  ')}\n    exclude: |\n      a|\n      b\n\n# End\n",
        f"default_install_hook_types: [commit-msg] # ours\nrepos:\n- {THEIRS.format('  ')}\n",
        "repos: [{repo: meta, hooks: [{id: identity}]},]\n",
        "repos: []\ndefault_install_hook_types:\n- pre-push\n",
        "repos:\n- repo: https://example.invalid/c\n  rev: v2\n  hooks:\n  - id: checkyourself\n",
        f"\ufeff# Café\nrepos:\n- {THEIRS.format('  ')}\n".replace("\n", "\r\n"),
    ],
)
def test_the_hooks_join_a_config_and_its_comments_stay(cli, repo, text):
    repo.write({CONFIG_PATH: text})
    assert init(cli, repo.path, *EVERYTHING)[CONFIG_PATH] == "updated"
    merged = (repo.path / CONFIG_PATH).read_bytes().decode()
    config = load_config(repo.path / CONFIG_PATH)
    ids = [hook["id"] for entry in config["repos"] for hook in entry["hooks"]]
    assert ids[-2:] == ["checkyourself", "checkyourself-push"]
    assert len(ids) == len(set(ids))
    assert ("tidy" in ids) == ("id: tidy" in text)
    assert set(HOOK_TYPES) <= set(config["default_install_hook_types"])
    assert all(f"#{line.partition('#')[2]}" in merged for line in text.split("\n") if "#" in line)


@pytest.mark.parametrize("text", ["repos: [", "- a list", "repos: 3", "{repos: []}"])
def test_a_config_that_cannot_be_merged_is_left_alone(cli, repo, text):
    repo.write({CONFIG_PATH: text})
    assert init(cli, repo.path, "--pre-commit")[CONFIG_PATH] == "left"
    assert (repo.path / CONFIG_PATH).read_text() == text


def test_the_hooks_that_it_writes_stop_a_real_commit(cli, repo):
    init(cli, repo.path, "--pre-commit")
    repo.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{repo.env['PATH']}"
    assert repo.run(sys.executable, "-m", "pre_commit", "install").returncode == 0
    repo.commit({})
    repo.write({"a.js": f"const key = '{make_token('github-pat')}'\n"})
    repo.git("add", "a.js")
    done = repo.run("git", "commit", "--message", "Leak")
    assert done.returncode == 1
    assert "BLOCKED" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("url", "home"),
    [
        ("https://github.com/acme/gate.git", "acme/gate"),
        ("https://github.com/acme/gate", "acme/gate"),
        ("ssh://git@github.com/acme/gate.git", "acme/gate"),
        ("https://${TOKEN}@github.com/acme/gate/", "acme/gate"),
        ("https://example.invalid/acme/gate.git", None),
        ("file:///home/dev/gate", None),
    ],
)
def test_both_gates_default_to_where_it_was_installed_from(
    cli, repo, tmp_path, monkeypatch, url, home
):
    commit = "1234567890" * 4
    installed = tmp_path / "site" / "checkyourself_gate-2.0.0.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: checkyourself-gate\nVersion: 2.0.0\n")
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": commit}}
    (installed / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(installed.parent)
    cli.json("init", repo.path, "--workflow", "--pre-commit")
    workflow = (repo.path / ".github/workflows/checkyourself.yml").read_text()
    (hooks,) = yaml.safe_load((repo.path / ".pre-commit-config.yaml").read_text())["repos"]
    if home:
        assert f"uses: {home}@{commit}" in workflow
        assert (hooks["repo"], hooks["rev"]) == (f"https://github.com/{home}", commit)
    else:
        assert "uses: OWNER/checkyourself@" in workflow
        assert hooks["repo"] == "local"
