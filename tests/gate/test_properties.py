"""Seeded properties of the gate, on projects drawn from the rule cases."""

import json
import random

import pytest

from checkyourself.assess.causes import apart
from checkyourself.assess.diff import diff_of, pair
from checkyourself.engine.scan import scan
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Severity
from tests.support.cases import all_cases
from tests.support.gates import run_gate
from tests.support.tokens import make_token

# A gate judges both sides by the base's config, so none is among the files that change.
CASES = [c for c in all_cases() if not c.before and ".checkyourself.yml" not in c.templates]
FIRING = [case for case in CASES if case.expected]


def edited(files, rng):
    """A change: files deleted, emptied, moved, copied, shifted, cut, or added from another case."""
    change = {}
    for path in rng.sample(sorted(files), k=min(len(files), rng.randint(1, 3))):
        text = files[path]
        folder, _, name = path.rpartition("/")
        elsewhere = f"{folder}/moved/{name}".lstrip("/")
        lines = text.split("\n")
        del lines[rng.randrange(len(lines))]
        change |= rng.choice(
            [
                {path: None},
                {path: ""},
                {path: None, elsewhere: text},
                {elsewhere: text},
                {path: "\n\n" + text},
                {path: "\n".join(lines)},
            ]
        )
    return change | (rng.choice(CASES).files if rng.random() < 0.5 else {})


def changes(result):
    """What is new, what blocks and what is resolved."""
    regressions = [(change.finding.id, change.type) for change in result.regressions]
    return [f.id for f in result.added], regressions, [f.id for f in result.resolved]


def diff_of_scans(old, new, of_gate):
    """A like finding in another file is the old one if its line came along.

    Where the line differs, saved scans cannot tell a move from a fix here and a new defect there.
    The gate has the files, so that one question is left to it.
    """
    sides = ((apart([both.old]), apart([both.new])) for both in of_gate.pairs)
    moved = {(old.id, new.id) for olds, news in sides for old in olds for new in news}

    def may_be(before, after):
        is_same_line = before.excerpt and before.excerpt == after.excerpt
        is_moved = not moved.isdisjoint(((before.id, after.id), (after.id, after.id)))
        return bool(before.path == after.path or is_same_line or is_moved)

    return diff_of(pair(apart(old.findings), apart(new.findings), may_be), Severity.P3)


@pytest.mark.parametrize("seed", range(60))
def test_the_gate_is_the_diff_of_two_full_scans(repo, seed, monkeypatch):
    # No scan shows what the rules that read both sides find, or what one side teaches the other.
    monkeypatch.setattr("checkyourself.engine.sides._with_lessons", lambda *_: [])
    monkeypatch.setattr("checkyourself.engine.sides.was_there", lambda *_: False)
    monkeypatch.setattr("checkyourself.engine.sides.run_change_checks", lambda *_: [])
    # Nor what a deployed database keeps of an edited migration.
    monkeypatch.setattr("checkyourself.engine.sides.with_deployed", lambda _, pairing: pairing)
    rng = random.Random(seed)
    files = {path: text for case in rng.sample(FIRING, 3) for path, text in case.files.items()}
    repo.commit(files)
    first = scan(repo.path, deep=True)
    repo.change(edited(files, rng))
    second = scan(repo.path, deep=True)

    # The change, and the one that undoes it.
    repo.git("switch", "--create", "undone")
    repo.git("revert", "--no-commit", "HEAD")
    repo.commit({})
    for base, head, old, new in (
        ("main", "feature", first, second),
        ("feature", None, second, first),
    ):
        try:
            full = run_gate(repo, base, head, deep=True, fail_on="P3")
        except UserError as error:
            assert error.message.startswith(tuple(file.path for file in new.skipped))
            continue

        assert (full.findings, full.head.score) == (new.findings, new.score) or new.skipped
        assert full.base.score == old.score
        if not old.skipped and not new.skipped:
            assert changes(full.diff) == changes(diff_of_scans(old, new, full.diff))


@pytest.mark.parametrize("seed", range(3))
def test_no_planted_secret_appears_in_any_output(repo, seed):
    rng = random.Random(seed)
    kinds = ("github-pat", "stripe-live", "openai", "supabase-service-role")
    tokens = []

    def plant():
        tokens.append(make_token(rng.choice(kinds), rng.randrange(10**6)))
        return tokens[-1]

    files = {}
    for case in rng.sample(FIRING, 25):
        files |= case.files
        for path, line, *_ in (expected for expected in case.expected if expected.line):
            lines = files[path].split("\n")
            mark = "--" if path.endswith(".sql") else "//" if "s" in path[-3:] else "#"
            lines[line - 1] += f" {mark} {plant()}"
            files[path] = "\n".join(lines)
    files |= {
        f"backup-{make_token('github-pat', seed)}/a.py": f"KEY = '{plant()}'",
        "tools/package.json": json.dumps({"scripts": {"ship": f"ship --key={plant()}"}}),
        "waived.py": f"KEY = '{plant()}'  # checkyourself: ignore[secret-exposed] Was {plant()}",
        ".checkyourself.yml": f"suppress: [{{id: no-ci, reason: Was {plant()}}}]",
    }
    tokens.append(make_token("github-pat", seed))
    repo.change({"gone.py": f"KEY = '{plant()}'"})
    repo.commit(files | {"gone.py": None})

    forms = ("text", "json", "sarif", "markdown", "github")
    runs = [(command, "-v", "--format", form) for command in ("scan", "gate") for form in forms]
    for arguments in (*runs, ("scan", "--out", "-")):
        done = repo.cli(*arguments)
        assert done.returncode in (0, 1), done.stderr
        assert [token for token in tokens if token[-16:] in done.stdout + done.stderr] == []
