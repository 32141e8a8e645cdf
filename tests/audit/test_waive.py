"""`waive` adds one entry, and changes nothing else."""

import difflib
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checkyourself.documents.config import read_config
from checkyourself.documents.config_edits import with_waiver
from checkyourself.model.config import Waiver
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Status
from checkyourself.rules.catalogue import all_rules
from tests.support.notes import notes_app, route
from tests.support.systems import needs_symlinks
from tests.support.tokens import make_token

CONFIG = ".checkyourself.yml"
ENTRY = Waiver("no-ci", "Café: 'later' #1 😀", ("**", "[id]/a"), Status.DEFERRED, date(2099, 1, 2))
OLD = "{id: no-tests, reason: Elsewhere}"
YAML = [
    "",
    "# Only a comment, with no line end",
    "---\n",
    "version: 1 # café\n# suppress:\n#   - id: no-ci\n",
    "exclude:\n  - a # why\n\n# The end\n...\n",
    "  fail_on: P1\n",
    "suppress:\n  # First\n  - id: no-tests\n    reason: A # café\n\n# Then\nfail_on: P0\n",
    "Suppress:\n- id: no-tests\n  reason: Elsewhere",
    "suppress:\n    -   id: no-tests\n        reason: >\n          A\n          B\nfail_on: P0\n",
    "suppress:\n  - id: no-tests\n    reason: Elsewhere\n    expires:\nfail_on: P0\n",
    "suppress:\n  - id: no-tests\n    reason: Elsewhere\n    files:\n      - a\n",
    "suppress:\n  - id: no-tests\n    reason: &why A\n  - id: no-readme-1\n    reason: *why\n",
    "suppress: # None yet\nfail_on: P0\n",
    "suppress:",
    f"suppress: [{OLD}] # One\n",
    f"suppress: [\n  {OLD}, # One\n]\n",
    "{fail_on: P0}\n",
]
JSON = [
    "{}",
    '{\n\t"fail_on": "P0"\n}\n',
    '{"suppress": [\n  {"id": "no-tests", "reason": "Café \\ud83d\\ude00"}\n], "fail_on": "P0"}',
]
LAYOUTS = [(CONFIG, text) for text in YAML] + [(".checkyourself.json", text) for text in JSON]


def edited(data, path=CONFIG, entry=ENTRY):
    return with_waiver(data, path, entry, "A title: é\nfail_on: never", all_rules())


@pytest.mark.parametrize(("path", "text"), LAYOUTS)
def test_every_byte_stays_in_any_layout_and_encoding(path, text):
    saved = [("utf-8", "", "\n"), ("utf-8", "\ufeff", "\r\n"), ("utf-16-le", "\ufeff", "\r\n")]
    for encoding, mark, end in (*saved, ("utf-16-be", "\ufeff", "\n"), ("latin-1", "", "\r")):
        before = (mark + text.replace("\n", end)).encode(encoding)
        after = edited(before, path)
        old, new = (read_config(data, path, all_rules())[0] for data in (before, after))
        assert new == old._replace(suppress=(*old.suppress, ENTRY))
        texts = before.decode(encoding), after.decode(encoding)
        changes = difflib.SequenceMatcher(None, *texts, autojunk=False).get_opcodes()
        assert sorted({change[0] for change in changes} - {"equal"}) == ["insert"]
        assert "\n" not in text or not {"\r", "\n"} & set(texts[1].replace(end, ""))
        assert edited(after, path) == after


@pytest.mark.parametrize("empty", ["[]", "null", "~"])
def test_an_empty_list_makes_way(empty):
    assert edited(f"suppress: {empty} # None\n".encode()).startswith(b"suppress: # None\n  # A")
    assert b"no-ci" in edited(b'{"suppress": null}', ".checkyourself.json")


@settings(max_examples=30)
@given(st.text("az :#'\"\\-[{&*!|>%@`~,?é😀", min_size=1) | st.sampled_from(["no", "1", "- a"]))
def test_any_reason_reads_back_or_is_refused(reason):
    reason = reason.strip() or "a"
    try:
        after = edited(b"suppress:\n  - " + OLD.encode(), entry=Waiver("no-ci", reason))
    except UserError:
        assert reason in ("~", "null")
    else:
        assert read_config(after, CONFIG, all_rules())[0].suppress[1].reason == reason


@pytest.fixture
def id(repo, cli, monkeypatch):
    monkeypatch.chdir(repo.path)
    repo.commit(notes_app(route("/a/:id"), route("/c/:id", "door")))
    return cli.json("next")["finding_ids"][0]


def test_the_next_scan_counts_it_and_a_second_run_changes_nothing(cli, repo, id):
    words = ("waive", id, "--reason", "Meant\nto be open", "--expires", "2099-01-01")
    assert cli.json(*words)["written"]
    (waived,) = (f for f in cli.json("scan")["findings"] if f["id"] == id)
    assert (waived["status"], waived["waiver"]["reason"]) == ("suppressed", "Meant to be open")
    text = Path(CONFIG).read_text()
    assert "/a/:id" in text and "Already waived" in cli(*words).out
    assert "edit the entry" in cli.error("waive", id, "--reason", "Another")
    assert Path(CONFIG).read_text() == text
    assert repo.git("status", "--short").split() == ["??", CONFIG]


def test_an_expired_entry_gets_a_new_one(cli, repo, id):
    repo.write({CONFIG: f"suppress: [{{id: {id}, reason: Old, expires: 2001-01-01}}]"})
    assert cli("waive", id, "--reason", "Still open").code == 0
    assert id not in cli.json("next")["finding_ids"]


def test_a_rule_is_waived_in_the_files_named_from_a_monorepo_s_config(cli, repo, monkeypatch):
    app = notes_app(route("/a/:id"), route("/c/:id", "door"))
    repo.commit({f"web/{path}": text for path, text in app.items()} | {CONFIG: "# Ours\n"})
    words = ("waive", "handler-no-auth", repo.path / "web", "--reason", "Public", "--files")
    assert "no finding in" in cli.error(*words, "src/**")
    assert cli.json(*words, "web/src/**")["path"] == f"../{CONFIG}"
    assert cli.json("next", repo.path / "web")["progress"]["blockers"] == 0


def test_a_finding_that_only_a_gate_reports_can_be_waived(cli, repo, id):
    repo.change({"key.txt": make_token("github-pat")})
    repo.commit({"key.txt": "gone"})
    (leak,) = cli.json("gate", code=1)["diff"]["regressions"]
    assert "revokes nothing" in cli("waive", leak["id"], "--reason", "Revoked").out
    assert cli("gate", "--trust-waivers").code == 0


def test_bad_input_writes_nothing(cli, repo, id):
    for words, said in {
        (id[:-1], "--reason", "A"): id,
        (id, "--reason", " "): "is empty",
        (id, "--reason", "\x1b[2J"): "control codes",
        (id, "--reason", f"It uses {make_token('github-pat')}"): "holds a secret",
        (id, "--reason", "A", "--expires", "soon"): "YYYY-MM-DD",
        (id, "--reason", "A", "--expires", "2001-01-01"): "has passed",
        (id, "--reason", "A", "--files", "**"): "id alone",
        ("no-ci", "--reason", "A"): "--files",
        ("R-1", "--reason", "A"): "not the id",
    }.items():
        assert said in cli.error("waive", *words)
    assert not repo.git("status", "--short")


@pytest.mark.parametrize("fault", ["broken", "ignored", "to be ignored", "link"])
def test_a_config_that_no_scan_reads_is_left_alone(cli, repo, id, tmp_path, fault):
    theirs = tmp_path / "theirs.yml" if fault == "link" else repo.path / CONFIG
    text = {"broken": "suppress: [", "to be ignored": None}.get(fault, "# Mine\n")
    if text:
        theirs.write_text(text)
    if fault == "link":
        needs_symlinks()
        (repo.path / CONFIG).symlink_to(theirs)
    elif fault != "broken":
        repo.write({".gitignore": CONFIG})
    assert cli.json("waive", id, "--reason", "A", code=2)["code"] == "bad-config"
    assert (theirs.read_text() if theirs.exists() else None) == text
