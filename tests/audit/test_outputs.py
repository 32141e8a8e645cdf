import json
import os
import subprocess
from pathlib import Path

import pytest

from checkyourself.documents import writing
from tests.support.audits import coverage, finding
from tests.support.repos import COMMAND

WRITERS = [("scan", "--json"), ("scan", "--out"), ("report", "--findings", [], "--out")]
WORK = {
    "coverage": json.dumps(coverage()).encode(),
    "bare coverage": json.dumps(coverage()["surfaces"]).encode("utf-16"),
    "mistyped coverage": b'{"schema": "checkyourself-coverage/1", "surfaces": [{"id": "S01",}]}',
    "history": b'{"schema": "checkyourself-history/1", "entries": [{"score": 3}]}',
    "bare history": b'[{"score": 3}]',
    "findings": json.dumps([finding()]).encode(),
}


@pytest.mark.parametrize("words", WRITERS)
@pytest.mark.parametrize("kind", WORK)
def test_no_result_replaces_a_persons_work(cli, words, kind):
    Path("mine.json").write_bytes(WORK[kind])
    assert kind.split()[-1] in cli.error(*words, "mine.json")
    assert Path("mine.json").read_bytes() == WORK[kind]


def test_a_result_replaces_a_skeleton_or_another_result(cli):
    cli("coverage", "--emit", "--blank", "--out", "out.json")
    report = ("report", "--findings", [finding()], "--coverage", coverage(), "--out")
    for words in (WRITERS[0], report, *WRITERS):
        before = Path("out.json").read_text()
        assert cli(*words, "out.json").code == 0
        assert Path("out.json").read_text() != before


def test_one_refused_file_stops_both(cli):
    Path("mine.json").write_bytes(WORK["history"])
    assert "history" in cli.error("scan", "--json", "new.json", "--out", "mine.json")
    assert "two results" in cli.error("scan", "--json", "new.json", "--out", "./new.json")
    assert os.listdir() == ["mine.json"]


def test_a_folder_after_json_is_explained(cli):
    Path("web").mkdir()
    assert "checkyourself scan web --json" in cli.error("scan", "--json", "web")


def test_simultaneous_appends_all_reach_the_history(env, tmp_path):
    history = tmp_path / "history.json"
    # A long history keeps each run between its read and its write for long enough to overlap.
    history.write_text(json.dumps([{"score": 1}] * 10_000))
    (tmp_path / "none.json").write_text("[]")
    words = [*COMMAND, "score", "-q", "--findings", "none.json", "--history", history, "--note"]
    runs = [subprocess.Popen([*words, note], cwd=tmp_path, env=env) for note in "abcd"]
    assert [run.wait() for run in runs] == [0] * 4
    assert sorted(entry["note"] for entry in json.loads(history.read_text())[10_000:]) == [*"abcd"]
    assert not list(tmp_path.glob("*.lock"))


def test_a_lock_that_stays_is_named(cli, monkeypatch):
    monkeypatch.setattr(writing, "_LOCK_SECONDS", 0)
    Path("past.json.lock").touch()
    assert "past.json.lock" in cli.error("score", "--findings", [], "--history", "past.json")
    assert os.listdir() == ["past.json.lock"]
