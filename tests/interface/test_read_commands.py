"""A command whose effect is `read` leaves a repository, `.git` included, exactly as it was."""

import json
import os

from checkyourself.__main__ import main
from checkyourself.interface.registry import all_commands
from tests.support.tokens import make_token

CALLS = [
    "gate",
    "gate --staged",
    "gate --base main --head feature --format sarif",
    "map",
    "diff --old scan.json --new scan.json",
    "backlog --findings scan.json --project .",
    "next",
    "verify ID",
    "validate --kind scan scan.json",
    "schema scan",
    "explain",
    "describe",
    "completions bash",
    "mcp",
]


def state(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def test_every_read_command_is_tried():
    readers = {command.name for command in all_commands() if command.effect == "read"}
    assert {call.split()[0] for call in CALLS} == readers


def test_nothing_changes(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(os, "environ", repo.env)
    repo.change({"a.js": "export const a = 1;\n", "b.js": "export const b = 1;\n"})
    repo.commit({"c.js": f'export const token = "{make_token("github-pat")}";\n'})
    main(["scan", "--json", "scan.json"])
    leak = json.loads((repo.path / "scan.json").read_bytes())["findings"][0]["id"]
    (repo.path / "c.js").unlink()
    repo.write({"a.js": "// staged\n"})
    repo.git("add", "a.js")
    # A file that is newer than the index tempts git to refresh the index.
    os.utime(repo.path / "b.js", (2_000_000_000, 2_000_000_000))
    before = state(repo.path)
    for call in CALLS:
        # The server takes over its process's streams.
        code = (
            repo.cli(call).returncode if call == "mcp" else main(call.replace("ID", leak).split())
        )
        assert code == ("gate" in call and "staged" not in call), (call, capsys.readouterr().err)
        assert state(repo.path) == before, call
