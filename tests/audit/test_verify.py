"""`verify` says fixed only of code that was read."""

import json

import pytest

from checkyourself.engine.memory import remembering
from tests.support.notes import ROUTES, notes_app, route
from tests.support.systems import needs_symlinks
from tests.support.tokens import make_token

OTHER = route("/c/:id", "door")
OPEN, FIXED = notes_app(route("/a/:id"), OTHER), notes_app(route("/a/:id", "door"), OTHER)
SQL = "supabase/migrations/1_notes.sql"
PAGE = "src/Page.jsx"
FLAWS = {
    SQL: "create table notes (id int, user_id uuid references auth.users, email text);\n",
    PAGE: "export const Page = ({ post }) => <img src={post.body} />;\n",
    "src/main.jsx": 'import { Page } from "./Page";\nrender(<Page />);\n',
    "index.html": '<script type="module" src="/src/main.jsx"></script>\n',
}


@pytest.fixture
def ids(repo, cli, monkeypatch):
    """By the file that each finding is in."""
    monkeypatch.chdir(repo.path)
    repo.commit(OPEN | FLAWS | {"key.txt": make_token("github-pat")})
    findings = cli.json("scan")["findings"]
    return {f["location"]["path"]: f["id"] for f in reversed(findings) if f["location"]}


def verified(cli, id, *words):
    code, out, _ = cli("verify", id, *words, "--format", "json")
    result = json.loads(out)
    assert code == (result["verdict"] in ("open", "unknown"))
    return result


def test_a_fix_is_seen_before_and_after_it_is_committed(cli, repo, ids):
    id = ids[ROUTES]
    assert cli.json("verify", id, code=1)["verdict"] == "open"
    assert cli("verify", id).out.startswith("OPEN")
    repo.write(FIXED)
    assert verified(cli, id.upper())["verdict"] == "fixed"
    repo.commit(FIXED)
    assert verified(cli, id)["verdict"] == "fixed"
    repo.commit({"README.md": "Later\n"})
    assert "--base" in cli.error("verify", id)
    assert verified(cli, id, "--base", "HEAD~2")["verdict"] == "fixed"


def test_a_finding_that_was_edited_or_moved_is_still_open(cli, repo, ids):
    repo.git("mv", "key.txt", "other.txt")
    repo.write({ROUTES: OPEN[ROUTES].replace("db.note", "db.task", 1)})
    repo.write({PAGE: FLAWS[PAGE].replace("post.body", "post.html")})
    for path in ("key.txt", ROUTES, PAGE):
        result = verified(cli, ids[path])
        assert result["verdict"] == "open" and not result["new_blockers"]


@pytest.mark.parametrize(
    ("path", "edits"),
    [
        (ROUTES, {ROUTES: OPEN[ROUTES].replace("(req, res) => {", "(req, res => {", 1)}),
        (ROUTES, {ROUTES: OPEN[ROUTES].encode("utf-16-le")}),
        (
            ROUTES,
            {
                ROUTES: 'import { wall } from "some-wall";\n'
                + OPEN[ROUTES].replace(", async", ", wall, async", 1)
            },
        ),
        (ROUTES, {"src/app.js": OPEN["src/app.js"].replace("router)", "router")}),
        (ROUTES, {"src/base.js": OPEN["src/base.js"].replace("PrismaClient();", "PrismaClient(;")}),
        (PAGE, {PAGE: FLAWS[PAGE].replace("({ post })", "({ post )")}),
        (SQL, {SQL: FLAWS[SQL].encode("utf-16-le")}),
        (SQL, {SQL: FLAWS[SQL].replace("table notes (", "table notes '(")}),
        ("key.txt", {"key.txt": "a token that is still here".encode("utf-16-le")}),
    ],
)
def test_what_cannot_be_read_or_judged_is_never_fixed(cli, repo, ids, path, edits):
    repo.write(edits)
    assert verified(cli, ids[path])["verdict"] in ("unknown", "open")


def test_what_is_hidden_is_never_fixed(cli, repo, ids, tmp_path):
    repo.git("rm", "--cached", PAGE, SQL)
    repo.write({".gitignore": f"{PAGE}\n", ".checkyourself.yml": f"exclude: [{ROUTES}]"})
    assert "git now ignores" in verified(cli, ids[PAGE])["reason"]
    assert "cannot be told" in cli.error("verify", ids[ROUTES])
    needs_symlinks()
    (repo.path / SQL).rename(tmp_path / "moved.sql")
    (repo.path / SQL).symlink_to(tmp_path / "moved.sql")
    assert verified(cli, ids[SQL])["verdict"] == "unknown"


def test_only_a_new_migration_fixes_what_an_old_one_did(cli, repo, ids):
    cure = "alter table notes enable row level security;\n"
    repo.write({SQL: FLAWS[SQL] + cure})
    assert "new migration" in verified(cli, ids[SQL])["reason"]
    assert cli.json("next")["progress"]["unconfirmed"] == [ids[SQL]]
    repo.write({SQL: FLAWS[SQL], SQL.replace("1_", "2_"): cure})
    assert verified(cli, ids[SQL])["verdict"] == "fixed"


def test_a_secret_is_only_removed_and_a_waiver_is_no_fix(cli, repo, ids):
    token = (repo.path / "key.txt").read_text()
    (repo.path / "key.txt").unlink()
    result = verified(cli, ids["key.txt"])
    assert result["verdict"] == "removed" and token not in str(result)
    cli("waive", ids[SQL], "--reason", "A demo")
    assert verified(cli, ids[SQL])["verdict"] == "waived"


def test_it_lists_the_blocker_that_a_fix_brings(cli, repo, ids):
    repo.write(FIXED | {"src/new.js": f'const token = "{make_token("github-pat")}";'})
    result = verified(cli, ids[ROUTES])
    assert [f["location"]["path"] for f in result["new_blockers"]] == ["src/new.js"]


def test_a_cause_is_fixed_when_all_its_parts_are(cli, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    repo.commit(notes_app(route("/a/:id"), route("/b/:id").replace("note.", "task.")))
    (cause,) = (f for f in cli.json("scan")["findings"] if "parts" in f)
    repo.write(notes_app(route("/a/:id", "door"), route("/b/:id").replace("note.", "task.")))
    verdicts = [verified(cli, f["id"])["verdict"] for f in (cause, *cause["parts"])]
    assert verdicts == ["open", "fixed", "open"]
    repo.write(notes_app(route("/a/:id", "door"), route("/b/:id", "door")))
    assert verified(cli, cause["id"])["verdict"] == "fixed"


def test_a_server_does_not_take_a_new_setting_for_a_fix(cli, repo, ids):
    with remembering():
        cli("scan")
        repo.write(FIXED | {".checkyourself.yml": "guards: [door]"})
        assert "`guards` in the config" in verified(cli, ids[ROUTES])["reason"]


def test_an_id_that_means_nothing_is_an_error(cli, ids):
    assert ids[SQL] in cli.error("verify", ids[SQL][:-1])
    assert "is a rule" in cli.error("verify", "no-ci")
    assert "not the id" in cli.error("verify", "R-1")
    assert "gate" in cli.error("verify", "protection-removed-000000000000")
