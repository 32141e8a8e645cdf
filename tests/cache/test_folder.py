"""The cache on disk, through the command."""

import json
import os
import signal
import stat
import subprocess
import sys
import zlib

import pytest

from checkyourself.engine.cache import folder
from tests.benchmarks.workloads import handlers
from tests.support.repos import COMMAND
from tests.support.tokens import make_token

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets XDG_CACHE_HOME")

TOKEN = make_token("github-pat")
PRIVATE = (TOKEN, "Quokka7", "wombatphrase", "numbat", "platypus")
SERVER = f"""\
import express from "express";
import {{ Pool }} from "pg";
// A platypus wrote this.
const app = express(), pool = new Pool();
app.post("/login", async (req, res) => {{
  if (req.body.password !== "\\tQuokka7") return res.status(401).end();
  await fetch("https://example.invalid/hook", {{ headers: {{ token: "{TOKEN}" }} }});
  res.json(await pool.query("update users set motto = 'WombatPhrase'"));
}});
app.delete("/numbat/:id", (req, res) => pool.query("delete from t where id = " + req.params.id));
"""


@pytest.fixture
def app(repo, tmp_path):
    repo.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    repo.commit({"package.json": '{"dependencies": {"express": "5"}}', "server.js": SERVER})
    return repo


def kept(tmp_path):
    return sorted((tmp_path / "cache").glob("*/*"))


def scan(repo, *options):
    done = repo.cli("scan", "--format", "json", *options, env={"SOURCE_DATE_EPOCH": "0"})
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_it_is_private_and_holds_none_of_the_projects_text(app, tmp_path):
    uncached = scan(app, "--no-cache")
    assert not (tmp_path / "cache").exists()
    assert {"secret-exposed", "request-reaches-sink"} <= {f["rule"] for f in uncached["findings"]}

    assert scan(app) == scan(app) == uncached

    [file] = kept(tmp_path)
    content = zlib.decompress(file.read_bytes()).decode().lower()
    assert "server.js" in content
    assert [text for text in PRIVATE if text.lower() in content] == []
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    assert app.git("status", "--porcelain", "--ignored") == ""


def test_a_damaged_or_unwritable_one_changes_nothing(app, tmp_path):
    expected = scan(app)
    [file] = kept(tmp_path)
    whole = file.read_bytes()
    stamp = zlib.decompress(whole).partition(b"\n")[0]
    for damaged in (whole[: len(whole) // 2], zlib.compress(stamp + b'\n{"rows": [[9]]}')):
        file.write_bytes(damaged)
        assert scan(app) == expected

    app.env["XDG_CACHE_HOME"] = str(file)
    assert scan(app) == expected


def test_none_is_kept_inside_the_repository(app):
    app.env["XDG_CACHE_HOME"] = str(app.path / ".cache")
    scan(app)
    assert not (app.path / ".cache").exists()


def test_runs_side_by_side_and_a_killed_one_leave_it_whole(app, tmp_path):
    handlers(app, 10)
    die = "import os; os.replace = lambda *_: os.kill(os.getpid(), 9)"
    main = "from checkyourself.__main__ import main; main(['scan'])"
    killed = app.run(sys.executable, "-c", f"{die}; {main}")
    assert (killed.returncode, len(kept(tmp_path))) == (-signal.SIGKILL, 1)

    options = {"cwd": app.path, "env": app.env, "stdout": subprocess.DEVNULL}
    runs = [subprocess.Popen([*COMMAND, "scan"], **options) for _ in range(2)]

    assert [run.wait() for run in runs] == [0, 0]
    assert scan(app) == scan(app, "--no-cache")


def test_a_file_that_others_could_have_written_is_not_read(tmp_path):
    folder.write(file := tmp_path / "cache" / "one", b"facts")
    assert folder.read(file) == b"facts"
    file.chmod(0o660)
    with pytest.raises(PermissionError):
        folder.read(file)


def test_what_was_used_longest_ago_makes_room(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_BYTES", 2500)
    for age, name in enumerate(("first", "second")):
        folder.write(tmp_path / name, os.urandom(1000))
        os.utime(tmp_path / name, (age, age))
    folder.read(tmp_path / "first")
    folder.write(tmp_path / "third", os.urandom(1000))
    assert sorted(os.listdir(tmp_path)) == ["first", "third"]
