"""The commit hook and the gate give one answer, however a check reaches its handlers."""

import pytest

from tests.support.gates import blocking, run_gate, run_hook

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


GUARD = f"export async function admit() {{ {CHECK} }}"
# How the route names `lib/session.ts`, and the files that make the name mean that.
IMPORTED = {
    "@acme/auth": {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@acme/auth": ["./lib/session.ts"]}}}'
    },
    "#auth": {"package.json": '{"imports": {"#auth": "./lib/session.ts"}}'},
    "../../../lib/api.gen": {"lib/api.gen.ts": 'export * from "./session";'},
}


def with_imports(files):
    """They go last, since a directive has to come first."""
    return {p: t if p.endswith(".json") else f"{t}\n{IMPORTS}" for p, t in files.items()}


def assert_both_block(repo, files, change):
    repo.commit(with_imports(files))
    repo.write(with_imports(change))
    repo.git("add", "--all")

    hook = run_hook(repo)

    assert blocking(hook)
    assert hook.diff == run_gate(repo).diff


@pytest.mark.parametrize("kind", RUN_FIRST)
def test_a_check_removed_from_a_file_that_runs_first(repo, kind):
    path, text, handlers = RUN_FIRST[kind]

    assert_both_block(repo, handlers | {path: text}, {path: text.replace(CHECK, "")})


@pytest.mark.parametrize("name", IMPORTED)
def test_a_check_removed_from_an_imported_guard(repo, name):
    route = f"""import {{ admit }} from "{name}";
export async function DELETE() {{ await admit(); await db.order.deleteMany(); }}"""
    files = IMPORTED[name] | {"app/api/orders/route.ts": route, "lib/session.ts": GUARD}

    assert_both_block(repo, files, {"lib/session.ts": GUARD.replace(CHECK, "")})
