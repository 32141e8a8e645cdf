"""Where `fix` writes, what it keeps of a file, and what it never shows."""

import codecs
import os

import pytest

from checkyourself.engine.fixing import fixes_in, write
from checkyourself.model.errors import UserError
from tests.support.agents import mcp_session
from tests.support.fixes import FIRST, fixed, reasons
from tests.support.notes import ROUTES, notes_app, route
from tests.support.projects import findings_in
from tests.support.tokens import make_token

NOTES = "create table notes (id int, user_id uuid not null references auth.users);\n"
WIPE = 'router.delete("/coupons", async (req, res) => res.json(await db.coupon.deleteMany()));'
OPEN = notes_app("// caf\u00e9\n", route("/notes/:id", "door"), WIPE)
READS = {"package.json": "{}", "server.js": "console.log(process.env.SHOP_NAME);\n"}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767323045")  # 2026-01-02 03:04:05


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FIRST, ["supabase/migrations/20260102030405_tighten_access.sql"]),
        (
            "supabase/migrations/20301231235959-ab.sql",
            ["supabase/migrations/20310101000000_tighten_access.sql"],
        ),
        ("supabase/migrations/009_a.sql", ["supabase/migrations/010_tighten_access.sql"]),
        ("db/migrations/V2_1__a.sql", ["db/migrations/V3__tighten_access.sql"]),
        (
            "migrations/1700000000000_a/up.sql",
            [f"migrations/1767323045000_tighten_access/{n}.sql" for n in ("down", "up")],
        ),
        (
            "migrations/07-add-notes.up.sql",
            [f"migrations/08-tighten-access.{n}.sql" for n in ("down", "up")],
        ),
        (
            "prisma/migrations/20250101000000_a/migration.sql",
            ["prisma/migrations/20260102030405_tighten_access/migration.sql"],
        ),
        ("scripts/003_a.sql", ["scripts/004_tighten_access.sql"]),
        ("schema.sql", ["tighten_access.sql"]),
    ],
)
def test_the_one_migration_is_named_as_the_project_s_are(old, new):
    sql = NOTES + NOTES.replace("notes", "drafts") + "grant all on notes, drafts to anon;"
    result = fixed({old: sql}, "rls-missing")
    assert [(file.path, file.before) for file in result.files] == [(path, None) for path in new]
    assert len(result.fixes) == 2
    assert "disable row level security" in result.patch


def test_a_tool_with_sections_gets_the_rollback_in_its_own():
    old = {"db/migrations/01_a.sql": f"-- migrate:up\n{NOTES}-- migrate:down\ndrop table notes;\n"}
    [file] = fixed(old, "rls-missing").files
    up, down = file.after.decode().split("\n-- migrate:down\n")
    assert up.startswith("-- migrate:up\n")
    assert down.startswith("alter table public.notes disable row level security;")


def test_each_database_of_a_monorepo_gets_its_own_migration():
    files = fixed({f"{app}/{FIRST}": NOTES for app in "ab"}, "rls-missing").files
    assert [file.path[:2] for file in files] == ["a/", "b/"]


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_keeps_its_encoding_and_its_line_ends(way):
    save, text = SAVED_AS[way], OPEN[ROUTES]
    [file] = fixed(OPEN | {ROUTES: save(text)}, "handler-no-auth").files
    assert file.after == save(text.replace('"/coupons", ', '"/coupons", door, '))


@pytest.mark.parametrize("way", SAVED_AS)
def test_an_ignore_file_counts_only_as_git_reads_it(repo, way):
    rule, save = "gitignore-misses-secrets", SAVED_AS[way]
    files = READS | {".gitignore": save("# caf\u00e9\ndist\n.env\n")}
    repo.commit(files)
    repo.write({".env": ""})
    is_ignored = ".env" not in repo.git("status", "--porcelain")
    assert is_ignored == (way not in ("CR", "UTF-16"))
    assert ["Git cannot read" in f.fix for f in findings_in(files, rule)] == [True] * (
        not is_ignored
    )

    result = fixed(READS | {".gitignore": save("# caf\u00e9\ndist\n")}, rule)
    assert bool(result.patch) == is_ignored
    assert ("Save it as UTF-8" in reasons(result)) != is_ignored


def test_a_new_migration_takes_the_line_ends_of_the_last():
    [file] = fixed({FIRST: NOTES.replace("\n", "\r\n")}, "rls-missing").files
    assert file.after.count(b"\n") == file.after.count(b"\r\n")


def test_a_patch_leaves_out_a_secret_or_is_not_made():
    line = f'const key = "{make_token("github-pat")}";\n'
    near = fixed(notes_app(route("/notes/:id", "door"), line, "\n", WIPE), "handler-no-auth")
    assert "door, async" in near.patch
    assert "const key" not in near.patch

    beside = fixed(notes_app(route("/notes/:id", "door"), line, WIPE), "handler-no-auth")
    assert (beside.patch, beside.files) == ("", ())
    assert "secret" in reasons(beside)


def test_a_setting_goes_into_the_example_of_its_own_package():
    files = {
        f"{app}/{path}": text.replace("SHOP", app.upper())
        for app in ("api", "web")
        for path, text in READS.items()
    }
    files |= {"api/.env.example": "PORT=3000", ".gitignore": ".env*\n!api/.env.example\n"}
    [finding] = findings_in(files, "env-example-missing")
    assert "`API_NAME` in `api/.env.example`, and `WEB_NAME` in `web/.env.example`" in finding.fix
    assert {file.path: file.after for file in fixed(files).files} == {
        ".gitignore": b".env*\n!api/.env.example\n!.env.example\n",
        "api/.env.example": b"PORT=3000\nAPI_NAME=\n",
        "web/.env.example": b"WEB_NAME=\n",
    }


def test_the_patch_is_what_write_does_and_a_second_run_changes_nothing(repo):
    files = OPEN | {ROUTES: SAVED_AS["CRLF"](OPEN[ROUTES]), f"my d\u00e9mo/{FIRST}": NOTES}
    repo.commit(files)
    repo.env["SOURCE_DATE_EPOCH"] = os.environ["SOURCE_DATE_EPOCH"]
    shown = repo.cli("fix")
    assert (shown.returncode, repo.git("status", "--porcelain")) == (0, "")
    assert shown.stdout.startswith("--- ")
    assert "--write" in shown.stderr

    (repo.path.parent / "patch").write_bytes(fixes_in(repo.path).patch.encode())
    repo.git("apply", "--index", "../patch")
    patched = repo.git("write-tree")
    repo.git("reset", "--hard")
    assert repo.json("fix", "--write")["written"]
    repo.git("add", "--all")
    assert repo.git("write-tree") == patched
    assert not repo.git("diff", "--cached", "--name-only", "--diff-filter=D")
    assert repo.json("fix", "--write")["patch"] == ""


def test_nothing_is_written_through_a_link_or_over_an_ignored_file(repo):
    repo.commit(READS)
    outside = repo.path.parent / "outside"
    outside.write_text("")
    (repo.path / ".gitignore").symlink_to(outside)
    repo.write({".git/info/exclude": ".env.example\n", ".env.example": "MINE=1\n"})

    result = fixes_in(repo.path)
    assert result.files == ()
    assert "`.gitignore` is a symlink" in reasons(result)
    assert "`.env.example` exists and git ignores it" in reasons(result)


def test_a_file_that_changed_meanwhile_stops_every_write(repo):
    repo.commit(READS | {".gitignore": "dist\n"})
    result = fixes_in(repo.path)
    repo.write({".gitignore": "build\n"})
    with pytest.raises(UserError, match="nothing was written"):
        write(repo.path, result.files)
    assert not (repo.path / ".env.example").exists()


def test_only_takes_an_id_or_a_rule_and_names_the_nearest():
    files = {FIRST: NOTES + NOTES.replace("notes", "drafts")}
    first, _ = findings_in(files, "rls-missing")
    assert [fix.findings[0].id for fix in fixed(files, first.id).fixes] == [first.id]
    with pytest.raises(UserError, match="Did you mean 'rls-missing'"):
        fixed(files, "rls-mising")


def test_an_agent_gets_the_patch_and_cannot_write(repo, env):
    repo.commit({FIRST: NOTES})
    with mcp_session(repo.path, env) as agent:
        assert "enable row level security" in agent.result("fix")["patch"]
        assert "no argument 'write'" in agent.error("fix", write=True)["error"]
    assert repo.git("status", "--porcelain") == ""
