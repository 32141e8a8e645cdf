"""What counts as new."""

import codecs
import json

import pytest

from checkyourself.engine.audit import compared
from checkyourself.engine.scan import scan
from checkyourself.model.document import Document
from checkyourself.render.json import scan_json
from tests.support.gates import blocking, run_gate, token_line
from tests.support.tokens import make_token

OLD = f"import os\n\n{token_line()}\nDEBUG = os.environ.get('DEBUG')\n"
CLEAN = OLD.replace(token_line(), "")


@pytest.fixture
def leaky(repo):
    repo.commit({"settings.py": OLD})
    return repo


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({}, id="nothing"),
        pytest.param({"settings.py": None, "conf/live.py": OLD}, id="renamed"),
        pytest.param({"settings.py": CLEAN, "keys.js": "const " + token_line()}, id="moved"),
        pytest.param({"settings.py": "# Settings\n\n" * 9 + OLD}, id="pushed down"),
        pytest.param({"settings.py": OLD.replace('"', "'")}, id="requoted"),
        pytest.param({"settings.py": OLD.replace("GITHUB_TOKEN", "BOT")}, id="variable renamed"),
        pytest.param({"settings.py": OLD.replace("\n", "\r\n")}, id="CRLF"),
        pytest.param({"settings.py": OLD.encode("utf-16")}, id="saved as UTF-16"),
    ],
)
def test_tidying_around_an_old_secret_passes(leaky, files):
    leaky.change(files)

    result = run_gate(leaky)

    assert blocking(result) == []
    assert result.diff.resolved == ()
    assert result.diff.new_counts["P0"] == 1


@pytest.mark.parametrize(
    ("files", "path"),
    [
        pytest.param({"settings.py": OLD + token_line(1)}, "settings.py", id="a second one"),
        pytest.param({"settings.py": OLD + token_line()}, "settings.py", id="repeated"),
        pytest.param({"a.py": token_line()}, "a.py", id="copied"),
        pytest.param({"settings.py": CLEAN + token_line(1)}, "settings.py", id="swapped"),
    ],
)
def test_another_secret_blocks(leaky, files, path):
    leaky.change(files)

    assert blocking(run_gate(leaky)) == [path]


def test_removing_a_secret_resolves_it_and_raises_the_score(leaky):
    leaky.change({"settings.py": CLEAN})

    result = run_gate(leaky)

    assert [finding.rule for finding in result.diff.resolved] == ["secret-exposed"]
    assert result.head.score.score > result.base.score.score


def saved_scan(repo):
    return Document("scan.json", json.dumps(scan_json(scan(repo.path))).encode())


def test_a_swapped_password_blocks_although_its_printed_fingerprint_stays(repo):
    url = "DATABASE_URL = 'postgres://app:{}@db.acme-shop.io/shop'\n"
    repo.commit({"db.py": url.format("Tr0ub4dor" + "x91")})
    old = saved_scan(repo)
    repo.change({"db.py": url.format("c0rrectH" + "orse77")})

    result = run_gate(repo)

    assert blocking(result) == ["db.py"]
    assert result.diff.added[0].fingerprint == result.diff.resolved[0].fingerprint
    _, [warning] = compared([old], [saved_scan(repo)], None)
    assert "cannot tell whether the password at db.py:1" in warning


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("le.ps1", codecs.BOM_UTF16_LE + token_line().encode("utf-16-le")),
        ("be.ps1", codecs.BOM_UTF16_BE + token_line().encode("utf-16-be")),
        ("latin.py", f"# clé\n{token_line()}".encode("latin-1")),
        ("nul.js", f"const gap = '\0';\n{token_line()}"),
        ("text-in-disguise.png", token_line()),
        ("a b/設定 'quoted\".py", token_line()),
        ("two\nlines\t.py", token_line()),
        ("not-utf8-\udcff.py", token_line()),
        ("--option.py", token_line()),
        ("dist/bundle.min.js", "a();" * 400_000 + token_line()),
        ("book.ipynb", json.dumps({"cells": [{"source": [token_line()]}]})),
    ],
    ids=lambda value: ascii(value[:20]),
)
@pytest.mark.parametrize("head", [None, "feature"])
def test_a_secret_is_found_in_any_file(repo, name, content, head):
    repo.change({name: content})

    assert blocking(run_gate(repo, head=head)) == [name]


def test_uncommitted_and_untracked_files_count_but_ignored_ones_do_not(repo):
    repo.change({".gitignore": ".env\n", "app.py": ""})
    repo.write({".env": token_line(), "app.py": token_line(1), "new.py": token_line(2)})

    assert blocking(run_gate(repo)) == ["app.py", "new.py"]
    assert blocking(run_gate(repo, head="HEAD")) == []


def test_fail_on_moves_the_line(repo):
    repo.change({"pay.py": f"KEY = '{make_token('stripe-test')}'\n"})

    assert not run_gate(repo).blocked
    assert "pay.py" in blocking(run_gate(repo, fail_on="P2"))
    repo.commit({"a.py": token_line()})
    assert not run_gate(repo, fail_on="never").blocked


def test_a_minimum_score_fails_only_a_head_that_is_lower_than_its_base(leaky):
    leaky.change({"settings.py": CLEAN})
    assert not run_gate(leaky, min_score=100).blocked

    leaky.git("branch", "clean")
    leaky.commit({"settings.py": OLD})
    assert run_gate(leaky, "clean", fail_on="never", min_score=100).below_min_score == 100
    assert not run_gate(leaky, "clean", fail_on="never", min_score=1).blocked


def test_a_subfolder_is_judged_alone(repo):
    repo.commit({"apps/web/a.py": "", "apps/api/b.py": ""})
    repo.change({"apps/api/b.py": token_line(), "apps/api/c.py": token_line(1)})
    repo.commit({"apps/api/c.py": None})

    assert blocking(run_gate(repo, folder="apps/web")) == []
    result = run_gate(repo, folder="apps/api")
    assert (result.prefix, blocking(result)) == ("apps/api/", ["b.py", "c.py"])
