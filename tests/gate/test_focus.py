"""A hook leaves the handler rules out only where they would find nothing new."""

import random

import pytest

from checkyourself.access.dependents import dependents
from checkyourself.engine.checking import checks_for, run_checks
from checkyourself.engine.focus import prepare
from checkyourself.rules.catalogue import families
from tests.support.cases import all_cases
from tests.support.projects import project_of

RULES = {rule.id for family in families() if family.groundwork for rule in family.rules}
DERIVED = [check for check in checks_for(RULES) if check.derived]
CASES = [case for case in all_cases() if case.rule in RULES and len(case.templates) > 1]
SCRIPTS = {
    "lib/a.ts": "export function one() {\n  return 1\n}\n\n// Two\nexport const two = 2\n",
    "lib/b.ts": 'import { one as first } from "./a"\nexport function b() {\n  return first()\n}\n',
    "lib/index.ts": 'export * from "./a"\n',
    "one.ts": 'import { b } from "./lib/b"\nb()\n',
    "two.ts": 'import { two } from "./lib"\nexport default two\n',
    "all.js": 'const a = require("./lib/a")\n',
}
CHECK = 'if (!(await getServerSession())) throw new Error("Sign in");'
IMPORTS = 'import { getServerSession } from "next-auth";\nimport { db } from "@acme/db";\n'
DROP = "async (event) => db.order.deleteMany()"
NEXT_MIDDLEWARE = f"export default async function middleware(request) {{ {CHECK} }}"
ON_REQUEST = f"export async function onRequest(context, next) {{ {CHECK} return next(); }}"
SVELTE_HOOK = f"export async function handle({{ event, resolve }}) {{ {CHECK} resolve(event); }}"
NEXT_ROUTE = {"app/api/orders/route.ts": f"export const DELETE = {DROP};"}
ACTION = {"src/app/orders/actions.ts": f'"use server";\nexport const drop = {DROP};'}
SVELTE_PAGE = {"src/routes/orders/+page.server.ts": f"export const load = {DROP};"}
NUXT_ROUTE = {"server/api/orders.ts": f"export default defineEventHandler({DROP});"}
NUXT_AUTO_IMPORT = {
    "nuxt.config.ts": "export default {};",
    "server/api/orders.ts": "export default defineEventHandler(async (event) => {"
    " await admit(event); await db.order.deleteMany(); });",
}
ASTRO_ROUTE = {
    "package.json": '{"dependencies": {"astro": "5"}}',
    "src/pages/orders.ts": f"export const DELETE = {DROP};",
}
CONTROLLER = {
    "src/orders.ts": '@Controller("orders")\n'
    "export class Orders { @Delete() drop() { return db.order.deleteMany(); } }"
}
# The file that holds the check, its text, and handlers that do not import it.
RUN_FIRST = {
    "Next.js middleware": ("middleware.ts", NEXT_MIDDLEWARE, NEXT_ROUTE),
    "Next.js proxy": ("proxy.ts", NEXT_MIDDLEWARE, NEXT_ROUTE),
    "Next.js action": ("src/middleware.ts", NEXT_MIDDLEWARE, ACTION),
    "Next.js action below src": ("middleware.ts", NEXT_MIDDLEWARE, ACTION),
    "Vercel": ("middleware.js", NEXT_MIDDLEWARE, {"api/orders.js": f"export default {DROP};"}),
    "SvelteKit hook": ("src/hooks.server.ts", SVELTE_HOOK, SVELTE_PAGE),
    "SvelteKit hook folder": ("src/hooks.server/index.ts", SVELTE_HOOK, SVELTE_PAGE),
    "SvelteKit layout": (
        "src/routes/+layout.server.ts",
        f"export async function load() {{ {CHECK} return {{}}; }}",
        SVELTE_PAGE,
    ),
    "Nuxt middleware": (
        "server/middleware/first.ts",
        f"export default defineEventHandler(async (event) => {{ {CHECK} }});",
        NUXT_ROUTE,
    ),
    "Nuxt auto-import": (
        "server/utils/admit.ts",
        f"export async function admit(event) {{ {CHECK} }}",
        NUXT_AUTO_IMPORT,
    ),
    "Astro": ("src/middleware.ts", ON_REQUEST, ASTRO_ROUTE),
    "Astro folder": ("src/middleware/index.ts", ON_REQUEST, ASTRO_ROUTE),
    "Cloudflare Pages": (
        "functions/_middleware.js",
        f"export async function onRequest(context) {{ {CHECK} return context.next(); }}",
        {"functions/orders.js": f"export const onRequestDelete = {DROP};"},
    ),
    "React Router": (
        "app/root.tsx",
        f"export const middleware = [async () => {{ {CHECK} }}];",
        {"app/routes/orders.tsx": f"export const action = {DROP};"},
    ),
    "NestJS guard": (
        "src/main.ts",
        f"class First {{ async canActivate() {{ {CHECK} return true; }} }}\n"
        "app.useGlobalGuards(new First());",
        CONTROLLER,
    ),
    "NestJS middleware": (
        "src/app.module.ts",
        f"async function first(req, res, next) {{ {CHECK} next(); }}\n"
        'export class App { configure(consumer) { consumer.apply(first).forRoutes("*"); } }',
        CONTROLLER,
    ),
}


@pytest.mark.parametrize(
    ("old", "new", "reached"),
    [
        ("// Two", "// Second", ""),
        ("return 1", "return 0", "lib/b.ts lib/index.ts one.ts all.js"),
        ("two = 2", "two = 3", "lib/index.ts two.ts all.js"),
        ("  return 1", "const c = 1", "lib/b.ts lib/index.ts one.ts two.ts all.js"),
        ("// Two", "setUp()", "lib/b.ts lib/index.ts one.ts two.ts all.js"),
    ],
)
def test_a_change_is_traced_name_by_name(old, new, reached):
    edited = SCRIPTS | {"lib/a.ts": SCRIPTS["lib/a.ts"].replace(old, new)}

    found = dependents(project_of(edited), project_of(SCRIPTS), ["lib/a.ts"])

    assert found == {"lib/a.ts", *reached.split()}


def is_left_out(base_files, head_files, path):
    head = project_of(head_files)
    return prepare([head, project_of(base_files, head)], RULES, {path}) != checks_for(RULES)


def identities(files):
    findings, skipped = run_checks(project_of(files), RULES, DERIVED)
    return {(f.id, f.severity) for f in findings}, skipped


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.rule}: {case.title}")
def test_an_edit_that_changes_a_finding_is_examined(case):
    files, rng = case.files, random.Random(case.title)
    before = identities(files)
    assert is_left_out(files, files | {"notes.md": "Text"}, "notes.md")

    for path, text in files.items():
        lines = text.split("\n")
        del lines[rng.randrange(len(lines))]
        for edited in (
            files | {path: "\n".join(lines)},
            {other: files[other] for other in files if other != path},
        ):
            if identities(edited) != before:
                assert not is_left_out(files, edited, path)
                assert not is_left_out(edited, files, path)


def with_imports(files):
    """They go last, since a directive has to come first."""
    return {p: t if p.endswith(".json") else f"{t}\n{IMPORTS}" for p, t in files.items()}


def assert_examined(files, edited, path):
    assert identities(edited) != identities(files)
    assert not is_left_out(files, edited, path)


@pytest.mark.parametrize("kind", RUN_FIRST)
def test_a_check_removed_from_a_file_that_runs_first_is_examined(kind):
    path, text, handlers = RUN_FIRST[kind]
    files = with_imports(handlers | {path: text})

    assert_examined(files, files | {path: files[path].replace(CHECK, "")}, path)
    assert_examined(files, with_imports(handlers), path)


def test_the_loss_of_nuxt_auto_imports_is_examined():
    path, text, handlers = RUN_FIRST["Nuxt auto-import"]
    files = with_imports(handlers | {path: text})
    edited = {other: files[other] for other in files if other != "nuxt.config.ts"}

    assert_examined(files, edited, "nuxt.config.ts")


def test_the_first_use_of_a_re_exported_action_is_examined():
    page = '"use client";\nimport { %s } from "./actions";\n'
    files = with_imports(
        {
            "lib/orders.ts": f"export const drop = {DROP};",
            "app/actions.ts": '"use server";\nexport { drop } from "../lib/orders";',
        }
    )

    assert_examined(
        files | {"app/page.tsx": page % ""}, files | {"app/page.tsx": page % "drop"}, "app/page.tsx"
    )
