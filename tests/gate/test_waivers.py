"""A pull request cannot approve itself."""

import pytest

from checkyourself.model.errors import UserError
from tests.support.gates import blocking, run_gate, token_line

CONFIG = ".checkyourself.yml"
COMMENT = "# checkyourself: ignore[secret-exposed] Revoked\n"
SUPPRESS = "suppress:\n- id: secret-exposed\n  files: [a.py]\n  reason: Revoked\n"
LOOSE = {
    "inline": {"a.py": COMMENT + token_line()},
    "suppress": {CONFIG: SUPPRESS},
    "exclude": {CONFIG: "exclude: [a.py]"},
    "rules": {CONFIG: "rules: {secret-exposed: P3}"},
    "fail_on": {CONFIG: "fail_on: never"},
}


@pytest.mark.parametrize("kind", LOOSE)
def test_a_waiver_in_the_change_is_listed_and_counts_only_when_trusted(repo, kind):
    repo.change({"a.py": token_line()} | LOOSE[kind])

    doubted, trusted = run_gate(repo), run_gate(repo, trust_waivers=True)

    assert (blocking(doubted), blocking(trusted)) == (["a.py"], [])
    assert [waiver.kind for waiver in doubted.waivers_added] == [kind]
    assert trusted.waivers_added == doubted.waivers_added


@pytest.mark.parametrize("kind", sorted(set(LOOSE) - {"inline"}))
def test_the_bases_config_counts(repo, kind):
    repo.commit(LOOSE[kind])
    repo.change({"a.py": token_line()})

    result = run_gate(repo)

    assert (result.blocked, result.waivers_added) == (False, ())


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (SUPPRESS, SUPPRESS.replace("[a.py]", "[a.py, b.py]"), ["suppress"]),
        (SUPPRESS + "  expires: 2999-01-01", SUPPRESS, ["suppress"]),
        (SUPPRESS, SUPPRESS.replace("Revoked", "Rotated") + "  expires: 2999-01-01", []),
        ("exclude: [docs, '!keep']", "exclude: [docs]", ["exclude"]),
        ("exclude: ['*.py', '!a.py']", "exclude: ['!a.py', '*.py']", ["exclude"]),
        ("exclude: ['*.py', '!a.py']", "exclude: ['*.py', '!a.py', '!b.py']", []),
        (
            SUPPRESS.replace("a.py", "'*.py', '!a.py'"),
            SUPPRESS.replace("a.py", "'*.py'"),
            ["suppress"],
        ),
        ("rules: {action-unpinned: P3}", "", ["rules"]),
        ("rules: {secret-exposed: P2}", "", []),
        ("rules: {no-ci: P1}", "", ["rules"]),
        ("rules: {no-ci: off}", "fail_on: P2\nrules: {no-tests: P0}", []),
        ("", "guards: [withTeam]", ["guards"]),
    ],
)
def test_only_what_loosens_is_listed(repo, before, after, kinds):
    repo.commit({CONFIG: before})
    repo.change({CONFIG: after})

    assert [waiver.kind for waiver in run_gate(repo).waivers_added] == kinds


@pytest.mark.parametrize("kind", ["inline", "suppress"])
def test_a_moved_finding_keeps_its_waiver(repo, kind):
    files = {"a.py": token_line()} | LOOSE[kind]
    repo.commit(files)
    repo.change({"a.py": None, "lib/b.py": files["a.py"]})

    result = run_gate(repo)

    assert (blocking(result), result.waivers_added) == ([], ())
    assert result.diff.new_counts["P0"] == 0


def test_an_old_comment_cannot_be_copied_or_moved_to_a_new_secret(repo):
    repo.commit({"a.py": COMMENT + token_line()})
    repo.change({"a.py": COMMENT + token_line() + "\n" + COMMENT + token_line(1)})
    assert blocking(run_gate(repo)) == ["a.py"]

    repo.commit({"a.py": token_line() + "\n" + COMMENT + token_line(1)})
    types = [change.type for change in run_gate(repo).diff.regressions]
    assert types == ["reopened", "newly_open"]


def test_a_secret_swapped_in_under_an_old_comment_needs_approval(repo):
    repo.commit({"a.py": COMMENT + token_line()})
    repo.change({"a.py": COMMENT + token_line(1)})

    result = run_gate(repo)

    assert (blocking(result), len(result.waivers_added)) == (["a.py"], 1)
    assert not run_gate(repo, trust_waivers=True).blocked


def test_an_expired_waiver_does_not_count(repo):
    repo.commit({CONFIG: SUPPRESS + "  expires: 2020-01-01\n"})
    repo.change({"a.py": token_line()})

    assert blocking(run_gate(repo)) == ["a.py"]


def test_a_monorepos_root_config_covers_a_subfolder(repo):
    repo.commit({CONFIG: "exclude: [/apps/web/fake.py]", "apps/web/app.py": ""})
    repo.change({"apps/web/fake.py": token_line(), "apps/web/app.py": token_line(1)})

    assert blocking(run_gate(repo, folder="apps/web")) == ["app.py"]


@pytest.mark.parametrize("broken", ["exclud: [x]", "rules: {no-such-rule: off}", "a: [\n"])
def test_a_broken_config_stops_the_head_but_lets_its_repair_merge(repo, broken):
    repo.change({CONFIG: broken})
    with pytest.raises(UserError, match=CONFIG):
        run_gate(repo)

    repo.git("branch", "broken")
    repo.commit({CONFIG: "version: 1"})
    result = run_gate(repo, "broken")
    assert not result.blocked
    assert CONFIG in result.notes[0]


def test_a_scan_keeps_waived_findings_and_notes_idle_waivers(repo):
    bare = "# checkyourself: ignore[secret-exposed]\n"
    repo.commit({CONFIG: SUPPRESS, "b.py": COMMENT + token_line(), "c.py": bare + token_line(1)})

    done = repo.cli("scan", "-v")
    scan = repo.json("scan")

    statuses = {
        f["location"]["path"]: f["status"] for f in scan["findings"] if f["severity"] == "P0"
    }
    assert statuses == {"b.py": "suppressed", "c.py": "open"}
    assert scan["suppression_count"] == 1
    assert done.returncode == 0
    assert "matches nothing" in done.stdout
    assert "does not count" in done.stdout
