"""A change passes only if it was read, and a pass says what was not."""

from contextlib import nullcontext

import pytest

from checkyourself.engine import checking
from checkyourself.engine.gate import GateOptions, gate
from checkyourself.engine.scan import scan
from checkyourself.model.coverage import Skipped
from checkyourself.model.errors import UserError
from checkyourself.render.json import gate_json
from checkyourself.render.markdown import summary
from checkyourself.render.terminal.gate import gate_text
from checkyourself.render.terminal.page import Page
from checkyourself.rules.catalogue import all_rules
from checkyourself.rules.checks import file_check
from checkyourself.source.comparison import against
from checkyourself.source.repository import require_repository
from tests.support.gates import blocking, run_gate, token_line
from tests.support.systems import needs_symlinks

ODD = "odd(\n  1)\n"
COMMENT = "// checkyourself: ignore[unreadable] Reviewed\n"
WORKFLOW = ".github/workflows/ci.yml"
BROKEN = "on: [push\njobs:\n"
REFUSED = {name: token_line().encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32")}
REFUSED["mixed"] = b"A = 1\n" + REFUSED["utf-16-le"]
HELM = "apiVersion: v1\nkind: Pod\nspec:\n  {{- if .on }}\n  containers: []\n  {{- end }}\n"


@pytest.fixture
def odd_is_unreadable(monkeypatch):
    """A check of the tests' own, so that they do not depend on what a grammar lacks today."""

    @file_check(all_rules()["handler-no-auth"], suffixes=(".js",))
    def check(project, path):
        for number, line in enumerate(project.text(path).split(b"\n"), 1):
            if b"odd(" in line:
                yield Skipped(path, "not understood: it is odd", ("S05",), number, number + 1)

    checks = (*checking.all_checks(), check)
    monkeypatch.setattr(checking, "all_checks", lambda: checks)


def refusal(repo, **options):
    with pytest.raises(UserError) as caught:
        run_gate(repo, **options)
    assert caught.value.code == "unread-code"
    return caught.value.message


@pytest.mark.usefixtures("odd_is_unreadable")
class TestStatements:
    @pytest.mark.parametrize(
        ("change", "where"),
        [
            ({"b.js": "\n" + ODD.replace("1", "2")}, "b.js:2"),
            ({"a.js": ODD.replace("1", "2")}, "a.js:1"),
            ({"a.js": ODD * 2}, "a.js:3"),
            ({"b.js": ODD}, "b.js:1"),
        ],
        ids=["added", "edited", "repeated", "copied"],
    )
    def test_a_new_one_is_refused_with_its_line(self, repo, change, where):
        repo.commit({"a.js": ODD})
        repo.change(change)

        assert refusal(repo).startswith(f"{where} is part of the change and was not understood")

    @pytest.mark.parametrize(
        "change",
        [
            {"a.js": "first();\n" + ODD + "last();\n"},
            {"a.js": "{\n  " + ODD.replace("\n", "\n  ") + "}\n"},
            {"a.js": None, "lib/b.js": ODD},
            {"a.js": ODD.replace("\n", "\r\n")},
        ],
        ids=["pushed down", "indented", "moved", "CRLF"],
    )
    def test_an_old_one_passes_and_is_listed(self, repo, change):
        repo.commit({"a.js": ODD})
        repo.change(change)

        result = run_gate(repo)

        assert (result.blocked, len(result.skipped)) == (False, 1)
        assert "unreadable" not in {finding.rule for finding in result.findings}

    def test_a_comment_settles_it_once_approved(self, repo):
        repo.change({"a.js": COMMENT + ODD})

        assert "--trust-waivers" in refusal(repo)
        result = run_gate(repo, trust_waivers=True)
        assert (result.blocked, [w.target for w in result.waivers_added]) == (False, ["unreadable"])
        assert scan(repo.path).notes == ()

    def test_an_old_comment_does_not_settle_an_edit(self, repo):
        repo.commit({"a.js": COMMENT + ODD})
        repo.change({"a.js": COMMENT + ODD.replace("1", "2")})

        assert "--trust-waivers" in refusal(repo)
        assert not run_gate(repo, trust_waivers=True).blocked

    def test_a_block_comes_first_and_never_means_never(self, repo):
        repo.change({"a.js": ODD, "b.py": token_line()})

        assert blocking(run_gate(repo)) == ["b.py"]
        assert not run_gate(repo, fail_on="never").blocked


def test_an_edit_to_a_file_that_is_lost_whole_is_refused(repo):
    repo.commit({WORKFLOW: BROKEN})
    repo.change({"notes.txt": "Hello"})
    assert not run_gate(repo).blocked

    repo.commit({WORKFLOW: BROKEN + "  a: {}\n"})
    assert WORKFLOW in refusal(repo)

    repo.commit({WORKFLOW: BROKEN + COMMENT.replace("//", "#")})
    assert not run_gate(repo, trust_waivers=True).blocked


def test_a_lost_file_is_refused_only_if_what_it_could_hide_would_block(repo):
    repo.change({"k8s/app.yaml": HELM})

    assert [file.path for file in run_gate(repo).skipped] == ["k8s/app.yaml"]
    assert "app.yaml" in refusal(repo, fail_on="P2")


def test_a_finding_in_a_repaired_file_is_new(repo):
    job = 'jobs:\n  a:\n    steps:\n      - run: echo "${{ github.event.issue.title }}"\n'
    repo.commit({WORKFLOW: BROKEN})
    repo.change({WORKFLOW: f"on: issues\n{job}"})

    assert blocking(run_gate(repo)) == [WORKFLOW]


@pytest.mark.parametrize("encoding", REFUSED)
@pytest.mark.parametrize(("added", "lines"), [("", []), (token_line(1), [3])], ids=["same", "more"])
def test_in_a_re_saved_file_only_what_it_held_is_old(repo, encoding, added, lines):
    repo.commit({"a.py": REFUSED[encoding]})
    repo.change({"a.py": "A = 1\n" + token_line() + added})

    result = run_gate(repo)

    assert [change.finding.location.line for change in result.diff.regressions] == lines
    assert result.diff.new_counts["P0"] == 1 + len(lines)


@pytest.mark.parametrize("encoding", REFUSED)
def test_a_secret_in_a_refused_file_that_a_later_commit_removes_blocks(repo, encoding):
    repo.change({"a.py": REFUSED[encoding]})
    repo.commit({"a.py": None})

    assert blocking(run_gate(repo)) == ["a.py"]


def views(result):
    return " ".join(gate_text(result, Page()).split()), summary(result).replace("`", "")


def test_a_pass_says_what_it_read_and_left_out(repo):
    repo.commit({".checkyourself.yml": "exclude: [old]", "old/a.js": "", "gone.txt": ""})
    change = {"old/b.js": "b()", "a.png": b"\0\1", "a.test.js": "a()", "main.go": "package main"}
    repo.change(change | {"app.js": "app()", "gone.txt": None})

    result = run_gate(repo)

    scope = gate_json(result)["scope"]
    assert {entry["path"]: entry["why"] for entry in scope.pop("left_out")} == dict(
        zip(change, ("excluded", "binary", "not-shipped", "language"), strict=True)
    )
    read = len(repo.git("ls-files").split()) - 2
    assert scope == {"empty": False, "files_read": read, "files_changed": 6, "files_excluded": 2}
    for text in views(result):
        assert f"touches 6 files. Read {read} files" in text
        assert all(path in text for path in change)


def test_an_empty_change_is_called_so(repo):
    repo.commit({"a.txt": "One\nTwo\n", "web/b.txt": ""})
    repo.write({"a.txt": "One\r\nTwo\r\n"})

    result = run_gate(repo)

    assert gate_json(result)["scope"]["empty"]
    assert all("change is empty" in text for text in views(result))
    repo.write({"a.txt": "Three\n"})
    assert run_gate(repo).scope.files_changed == 1
    assert "no file in web/ differs" in views(run_gate(repo, folder="web"))[0]


def test_submodules_and_changed_symlinks_are_named(repo):
    def point(path, commit):
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit * 40},{path}")
        repo.git("commit", "--message=Point")

    point("kit", "1")
    point("theme", "1")
    repo.git("switch", "--create", "feature")
    needs_symlinks()
    (repo.path / "link.js").symlink_to("README.md")
    repo.git("add", "link.js")
    point("kit", "2")

    result = run_gate(repo, head="feature")

    assert result.scope.files_changed == 2
    for text in views(result):
        assert "Changed, and not followed, as submodules: kit." in text
        assert "Changed, and not followed, as symlinks: link.js." in text
        assert "Not followed, as submodules: theme." in text


@pytest.mark.parametrize("is_excluded", [False, True])
def test_a_folder_that_cannot_be_opened_is_refused_unless_excluded(repo, is_excluded):
    repo.commit({".checkyourself.yml": "exclude: [data/]" * is_excluded})
    comparison = against(require_repository(repo.path, repo.env), "main", None)
    # Permissions do not stop root, so this is put where the work tree's reader would put it.
    comparison.head.snapshot.skipped.append(Skipped("data/", "not read: Permission denied"))

    with nullcontext() if is_excluded else pytest.raises(UserError, match="data/ may be part"):
        assert not gate(comparison, GateOptions()).blocked


def test_the_products_own_checks_refuse_a_broken_statement_by_its_line(repo):
    route = "export async function GET() {\n  const a = 1;\n  %s\n  return Response.json(a);\n}\n"
    repo.commit({"app/api/a/route.ts": route % "let b = 2 +* 3;"})
    repo.change({"app/api/a/route.ts": "// A\n" + route % "let b = 2 +* 3;"})
    assert not run_gate(repo).blocked

    repo.commit({"app/api/a/route.ts": route % "let b = 2 +* 4;"})
    assert refusal(repo).startswith("app/api/a/route.ts:3 ")
