"""A waiver covers what it was approved for. Stretching it over more is a new waiver."""

import pytest

from tests.support.gates import run_gate
from tests.support.projects import findings_in

CONFIG = ".checkyourself.yml"
DB = 'import { PrismaClient } from "@prisma/client";\nconst db = new PrismaClient();\n'
COMMENT = "// checkyourself: ignore[handler-no-auth] Internal network only\n"
GET = "export async function GET() { return Response.json([]); }\n"
DELETE = "export async function DELETE() { await db.user.deleteMany(); }\n"
PUT = DELETE.replace("DELETE", "PUT")
INSIDE, OUTSIDE = "app/api/internal/a/route.ts", "app/api/users/route.ts"
ENTRY = "suppress:\n- id: %s\n  files: ['%s']\n  reason: Internal network only\n"
BY_PATH = {CONFIG: ENTRY % ("handler-no-auth", "app/api/internal/**")}
SERVER = DB + 'const app = require("express")();\napp.delete("/a", () => db.user.deleteMany());\n'
DEBUG = 'from flask import Flask\napp = Flask(__name__)\napp.config["DEBUG"] = True\n'
BUCKET = 'resource "aws_s3_bucket" "this" {\n  bucket = "logo"\n  acl = "public-read" %s\n}\n'
COPIES = BUCKET.replace('bucket = "logo"', 'for_each = toset(["logo"])\n  bucket = each.key')
PUBLIC = "# checkyourself: ignore[infra-public-data] A logo"


def by_id(files):
    [finding] = (f for f in findings_in(files) if f.severity <= "P1")
    return files | {CONFIG: f"suppress:\n- id: {finding.id}\n  reason: Known\n"}


def changed(repo, base, change):
    repo.commit(base() if callable(base) else base)
    repo.change(change)


@pytest.mark.parametrize(
    ("base", "change", "kind"),
    [
        pytest.param(
            {OUTSIDE: DB + COMMENT + GET},
            {OUTSIDE: DB + COMMENT + DELETE + GET},
            "inline",
            id="a handler under a comment that waived nothing",
        ),
        pytest.param(
            {OUTSIDE: DB + COMMENT + DELETE},
            {OUTSIDE: DB + COMMENT + PUT + "\n" + DELETE},
            "inline",
            id="a twin under the comment",
        ),
        pytest.param(
            {"a.tf": BUCKET % PUBLIC},
            {"a.tf": BUCKET.replace("logo", "bills") % PUBLIC},
            "inline",
            id="another resource under the comment",
        ),
        pytest.param(
            {"a.tf": COPIES % PUBLIC},
            {"a.tf": COPIES.replace('"logo"', '"logo", "bills"') % PUBLIC},
            "inline",
            id="another member under the comment",
        ),
        pytest.param(
            BY_PATH | {INSIDE: DB + DELETE},
            {INSIDE: None, OUTSIDE: DB + DELETE},
            "suppress",
            id="a route leaves the paths",
        ),
        pytest.param(
            lambda: by_id({INSIDE: DB + DELETE}),
            {INSIDE: None, OUTSIDE: DB + DELETE},
            "suppress",
            id="a route that is waived by id gets another URL",
        ),
        pytest.param(
            {CONFIG: ENTRY % ("dev-mode-in-production", "demo_app.py"), "demo_app.py": DEBUG},
            {"demo_app.py": None, "app.py": DEBUG},
            "suppress",
            id="a setting leaves the paths",
        ),
        pytest.param(
            lambda: by_id({"a.tf": BUCKET % ""}),
            {"a.tf": BUCKET.replace("logo", "bills") % ""},
            "suppress",
            id="another resource takes the id",
        ),
    ],
)
def test_a_stretched_waiver_is_listed_and_needs_approval(repo, base, change, kind):
    changed(repo, base, change)

    doubted, trusted = run_gate(repo), run_gate(repo, trust_waivers=True)

    assert doubted.blocked
    assert [waiver.kind for waiver in doubted.waivers_added] == [kind]
    assert trusted.waivers_added == doubted.waivers_added
    assert all(kind == "reopened" for _, kind in trusted.diff.regressions)


@pytest.mark.parametrize(
    ("base", "change"),
    [
        pytest.param(
            {OUTSIDE: DB + COMMENT + DELETE},
            {OUTSIDE: DB + GET + COMMENT + DELETE.replace("{ await", "{\n  await")},
            id="edited under its comment",
        ),
        pytest.param(
            {INSIDE: DB + COMMENT + DELETE},
            {INSIDE: None, OUTSIDE: DB + COMMENT + DELETE},
            id="moved with its comment",
        ),
        pytest.param(
            BY_PATH | {INSIDE: DB + DELETE},
            {INSIDE.replace("/a/", "/b/"): DB + PUT},
            id="a new route inside the paths",
        ),
        pytest.param(
            {CONFIG: ENTRY % ("handler-no-auth", "server.js"), "server.js": SERVER},
            {"server.js": None, "src/server.js": SERVER},
            id="another file serves the same URL",
        ),
        pytest.param(
            lambda: by_id({"a.tf": BUCKET % ""}),
            {"a.tf": None, "b.tf": BUCKET % ""},
            id="a resource that is waived by id moves",
        ),
    ],
)
def test_a_waiver_that_covers_what_it_did_needs_no_approval(repo, base, change):
    changed(repo, base, change)

    result = run_gate(repo)

    assert (result.blocked, result.waivers_added) == (False, ())
    assert any(finding.waiver for finding in result.findings)


def test_a_route_that_moves_with_its_entry_is_listed_once(repo):
    moved = {CONFIG: ENTRY % ("handler-no-auth", OUTSIDE), INSIDE: None, OUTSIDE: DB + DELETE}
    changed(repo, BY_PATH | {INSIDE: DB + DELETE}, moved)

    assert [w.target for w in run_gate(repo).waivers_added] == [f"handler-no-auth in {OUTSIDE}"]
    assert not run_gate(repo, trust_waivers=True).blocked
