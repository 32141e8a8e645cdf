"""The result does not depend on the locale, and nothing in the scanned folder runs."""

import os
import shutil
import sys
import unicodedata

import pytest

from checkyourself.model.patterns import PathPatterns
from tests.support.gates import token_line

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0"}


def test_an_accented_path_is_waived_and_keeps_its_id_in_any_locale(repo):
    config = "suppress: [{id: secret-exposed, reason: Revoked, files: [café/**]}]\n"
    repo.commit({".checkyourself.yml": config})
    repo.change({"café/a.py": token_line()})

    findings = repo.json("scan", env=ASCII_LOCALE)["findings"]

    assert findings == repo.json("scan")["findings"]
    assert [f["status"] for f in findings if f["secret"]] == ["suppressed"]
    assert repo.json("gate", env=ASCII_LOCALE)["verdict"] == "pass"


@pytest.mark.parametrize("written", ["NFC", "NFD"])
@pytest.mark.parametrize("saved", ["NFC", "NFD"])
@pytest.mark.parametrize("pattern", ["café/", "caf[éè]/**", "caf?/*.py"])
def test_an_accent_matches_in_either_form(written, saved, pattern):
    patterns = PathPatterns([unicodedata.normalize(written, pattern)])

    assert patterns.matches(unicodedata.normalize(saved, "café/a.py"))
    assert not patterns.matches("cafeteria/a.py")


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_a_git_in_the_scanned_folder_is_not_run(repo, entry):
    """The stand-in is a copy of Python, which fails as git."""
    repo.commit({"a.py": token_line(), ".gitignore": "git\ngit.exe\n"})
    (repo.path / entry).mkdir(exist_ok=True)
    shutil.copy(sys.executable, repo.path / entry / ("git.exe" if os.name == "nt" else "git"))

    scan = repo.json("scan", env={"PATH": entry + os.pathsep + repo.env["PATH"]})

    assert scan["counts"]["P0"] == 1
