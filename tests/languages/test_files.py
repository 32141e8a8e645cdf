"""What is served or imported ships, whatever it is called, and nothing goes unread in silence."""

import json

import pytest

from checkyourself.access.actions import is_action_used
from checkyourself.engine.checking import run_checks
from checkyourself.languages.files import file_info, is_shipped
from tests.support.projects import findings_in, project_of

NEXT = json.dumps({"dependencies": {"next": "15", "react": "19"}})
OPEN = "export const DELETE = (r) => prisma.order.delete({ where: { id: r.query.id } });\n"
PAGE = OPEN.replace("const DELETE =", "default")
ROUTE = "app/api/a/route.ts"
BUNDLE = "function a(b){return b+1}" * 1000


def skipped_in(files):
    skipped = run_checks(project_of(files), ["handler-no-auth"]).skipped
    return [(each.path, each.surfaces[0], each.line, each.end_line) for each in skipped]


@pytest.mark.parametrize(
    "files",
    [
        *({f"app/api/{name}/route.ts": OPEN} for name in ("tests", "third-party", "e2e", "dist")),
        *({f"pages/api/{name}.ts": PAGE} for name in ("generate-copy", "ab_test", "a.gen")),
        {"pages/api/db.ts": "", "pages/api/db-backup.ts": PAGE},
        {"api/tests/run.ts": PAGE},
        *({f"{at}/package.json": NEXT, f"{at}/{ROUTE}": OPEN} for at in ("apps/docs", "docs")),
        {"apps/samples/next.config.js": "", f"apps/samples/{ROUTE}": OPEN},
        {ROUTE: f'{OPEN}const logo = "{"A" * 30_000}";'},
        {ROUTE: OPEN + "// An ordinary line.\n" * 60_000},
    ],
    ids=lambda files: list(files)[-1],
)
def test_a_served_route_is_read(files):
    assert [f.path for f in findings_in(files, "handler-no-auth")] == [list(files)[-1]]


@pytest.mark.parametrize(
    "files",
    [
        {"examples/a/package.json": NEXT, f"examples/a/{ROUTE}": OPEN},
        {"example/package.json": NEXT, f"example/{ROUTE}": OPEN},
        {f"tests/fixtures/{ROUTE}": OPEN},
        {f"app/.next/server/{ROUTE}": OPEN},
        {"pages/api/a.test.ts": "it('works', () => {});"},
        {"server.js": "", "server-old.js": ""},
        {"a.ts": 'import type { A } from "./fixtures/a";', "fixtures/a.ts": ""},
        {"a.ts": 'import { A } from "./fixtures/a";\nlet a: A;', "fixtures/a.ts": ""},
        {"a.ts": '// import "./fixtures/a";', "fixtures/a.ts": ""},
        {"a.ts": 'import a from "./examples/a.ts?raw";\nshow(a);', "examples/a.ts": ""},
        {"a.test.ts": 'import "./fixtures/a";', "fixtures/a.ts": ""},
        {"helpers.ts": 'import "vitest";\nimport "./fixtures/a";', "fixtures/a.ts": ""},
        {"playwright.config.ts": 'import "./e2e/a";', "e2e/a.ts": ""},
        {"scripts/fill.ts": 'import "../fixtures/a";', "fixtures/a.ts": ""},
        {"a.js": "require(`./models/${name}`);", "models/a.test.js": "it('works', () => {});"},
        {"package.json": '{"main": "dist/a.js", "scripts": {"build": "tsc"}}', "dist/a.js": ""},
    ],
    ids=lambda files: " ".join(files),
)
def test_a_name_decides_for_what_the_app_does_not_load(files):
    assert not is_shipped(project_of(files), list(files)[-1])


@pytest.mark.parametrize(
    "files",
    [
        {ROUTE: 'import { a } from "@/build/a";\na();', "build/a.ts": ""},
        {"a.ts": 'import "./tests";', "tests/index.ts": 'export * from "./b";', "tests/b.ts": ""},
        {"app/api/dev/route.ts": 'import("@/fixtures/a");', "fixtures/a.ts": ""},
        {"a.js": 'require("./a-old");', "a-old.js": ""},
        {"lib/db-backup.ts": ""},
        {"app.py": "from vendor import views", "vendor/views.py": ""},
        {"urls.py": 'urlpatterns = [include("docs.urls")]', "docs/urls.py": ""},
        {"Procfile": "web: gunicorn samples.app:app", "samples/app.py": ""},
        {"package.json": '{"scripts": {"start": "node build/a.js"}}', "build/a.js": ""},
        {"index.html": '<script src="docs/a.js"></script>', "docs/a.js": ""},
        {"templates/tests/take.html": ""},
    ],
    ids=lambda files: " ".join(files),
)
def test_what_the_app_loads_ships(files):
    assert is_shipped(project_of(files), list(files)[-1])


def test_a_gate_sees_that_an_unchanged_file_has_begun_to_ship():
    files = {"a.ts": "", "fixtures/b.ts": ""}
    base = project_of(files)

    assert not is_shipped(base, "fixtures/b.ts")
    assert is_shipped(
        project_of({**files, "a.ts": 'import "./fixtures/b";'}, base), "fixtures/b.ts"
    )


def test_a_name_for_development_or_a_tool_yields_to_an_import():
    loaded = ("lib/local.ts", "lib/tools/search.ts", "config/dev.ts", "config/prod.ts")
    imports = "".join(f'import "@/{path}";' for path in loaded)
    files = dict.fromkeys((*loaded, "scripts/a.ts"), "")
    project = project_of({ROUTE: imports, **files})
    infos = [file_info(project, path) for path in files]

    assert [i.path for i in infos if i.is_for_development] == ["config/dev.ts", "scripts/a.ts"]
    assert [i.path for i in infos if i.is_tooling] == ["scripts/a.ts"]


def test_broken_statements_are_listed_where_a_handler_may_run_them():
    files = {
        ROUTE: f'import {{ a, b }} from "@/lib";\n{OPEN}x = (\n  1 +;\n',
        "lib/index.ts": 'export * from "./a";\nexport * from "./b";',
        "lib/a.ts": "export function a() {\n  y = ;\n}",
        "lib/b.ts": "export function b( {}",
        "unused.ts": "z = ;",
    }

    assert skipped_in(files) == [
        (ROUTE, "S04", 3, 4),
        ("lib/a.ts", "S04", 2, 2),
        ("lib/b.ts", "S04", 1, 1),
    ]


@pytest.mark.parametrize(
    ("files", "surfaces"),
    [
        ({ROUTE: BUNDLE}, {"S02", "S04"}),
        ({ROUTE: f'import "@/vendor/a";\n{OPEN}', "vendor/a.js": BUNDLE}, {"S02", "S04"}),
        ({"index.html": '<script src="a.js"></script>', "a.js": BUNDLE}, {"S03"}),
        ({"index.html": '<script src="a.min.js"></script>', "a.min.js": BUNDLE}, {"S02"}),
        ({"unused.js": f"express();app.get('/');{BUNDLE}"}, set()),
    ],
)
def test_a_bundle_in_use_is_listed(files, surfaces):
    assert {each[:2] for each in skipped_in(files)} == {(list(files)[-1], s) for s in surfaces}


ACTIONS = {
    "actions.ts": '"use server";\nexport async function remove() {}\n'
    "export async function other() {}",
    "renamed.ts": 'export { remove as drop, other } from "./actions";',
    "barrel.ts": 'export * from "./renamed";\nexport * as all from "./actions";',
    "alias.ts": 'import { remove } from "./actions";\nexport const erase = remove;',
    "namesake.ts": "export function remove() {}",
}


@pytest.mark.parametrize(
    ("code", "used"),
    [
        ('"use client";\nimport { remove as r } from "./actions";\nr();', True),
        ('"use client";\nimport { drop } from "./barrel";\ndrop();', True),
        ('"use client";\nimport { all } from "./barrel";\nall.remove();', True),
        ('"use client";\nimport * as a from "./renamed";\na.drop();', True),
        ('import { drop } from "./barrel";\nx = <form action={drop.bind(null, 1)} />;', True),
        ('import { erase } from "./alias";\nx = <Row onRemove={erase} />;', True),
        ('import { remove } from "./actions";\nx = <p>{await remove()}</p>;', False),
        ('"use client";\nimport { remove } from "./namesake";\nremove();', False),
        ('"use client";\n// import { remove } from "./actions";', False),
        ('// "use client"\nimport { remove } from "./actions";\nremove();', False),
        ('"use client";\nimport type { remove } from "./actions";', False),
    ],
)
def test_an_action_is_used_under_any_name(code, used):
    project = project_of({**ACTIONS, "a.tsx": code})

    assert is_action_used(project, "actions.ts", "remove") == used
    assert not is_action_used(project, "actions.ts", "other")


@pytest.mark.parametrize("words", ['import "server-only"', "next/headers", "createServer("])
def test_a_comment_does_not_keep_a_file_on_the_server(words):
    project = project_of({"package.json": NEXT, "pages/a.tsx": f"// {words}\n"})

    assert file_info(project, "pages/a.tsx").ships_to_browser


@pytest.mark.parametrize(
    "code",
    [
        'import { a } from "../db";\nfunction save() { a(); }\nexport { save as action };',
        'import { a as loader } from "../db";\nexport { loader };',
        'export { loader } from "../db";',
    ],
)
def test_a_loader_stays_on_the_server_under_any_name(code):
    manifest = '{"dependencies": {"@remix-run/react": "2"}}'
    project = project_of({"package.json": manifest, "app/routes/a.tsx": code, "app/db.ts": ""})

    assert not file_info(project, "app/db.ts").ships_to_browser
