"""Next.js pages and middleware, React Router's exports, and edge functions."""

import pytest

from checkyourself.dataflow.effects import Action
from tests.support.entries import attaching_code, verdicts
from tests.support.projects import findings_in

START = """import { Pool } from "pg";
import { getServerSession } from "next-auth";
import { redirect } from "next/navigation";
const wipe = () => new Pool().query("DELETE FROM orders");
"""
NEXT = {"package.json": '{"dependencies": {"next": "16"}}'}
ROUTE = f"{START}export const DELETE = () => wipe();"
CHECK = 'if (!(await getServerSession())) redirect("/login");'
MIDDLEWARE = f"{START}export async function middleware() {{ {CHECK} }}\n"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return <List />;", "open"),
        (f"{CHECK} return <main><List /></main>;", "guarded"),
        ("return <Gate><List /></Gate>;", "guarded"),
        ("return <main><Gate>Hello</Gate><List /></main>;", "open"),
    ],
)
def test_a_page_runs_its_server_components_and_no_layout_guards_it(body, verdict):
    page = f"""{START}
    async function List() {{ return <p>{{await new Pool().query("SELECT * FROM orders")}}</p>; }}
    async function Gate({{ children }}) {{ return (await getServerSession()) ? children : <p />; }}
    export default async function Page() {{ {body} }}"""
    layout = f"{START}export default async function Layout() {{ {CHECK} }}"
    files = NEXT | {"app/orders/page.tsx": page, "app/orders/layout.tsx": layout}

    assert verdicts(files, [Action.READ]) == {"GET /orders": verdict}


@pytest.mark.parametrize(
    ("matcher", "verdict"),
    [
        ('"/api/:path*"', "guarded"),
        ('"/admin/:path*"', "open"),
        ('{ source: "/api/:path*", missing: [{ type: "header", key: "purpose" }] }', "open"),
        ('{ source: "/api/:path*", has: [{ type: "cookie", key: "beta" }] }', "open"),
        ('{ source: "/api/:path*", has: [{ type: "host", value: "a.example" }] }', "unconfirmed"),
        ('"/api/((?<!x)orders)"', "unconfirmed"),
    ],
)
def test_a_matcher_covers_only_what_no_caller_can_skip(matcher, verdict):
    config = f"{{ matcher: [{matcher}] }}"
    files = {
        "app/api/orders/route.ts": ROUTE,
        "middleware.ts": f"{MIDDLEWARE}export const config = {config};",
    }

    assert verdicts(files) == {"DELETE /api/orders": verdict}
    assert (config in attaching_code(files, "DELETE /api/orders")) == (verdict == "guarded")


@pytest.mark.parametrize(
    ("path", "verdict"), [("src/middleware.ts", "guarded"), ("middleware.ts", "open")]
)
def test_middleware_must_be_beside_the_app_folder(path, verdict):
    action = f'"use server";\n{START}export async function clear() {{ wipe(); }}'
    files = {"src/app/api/orders/route.ts": ROUTE, "src/app/actions.ts": action, path: MIDDLEWARE}

    assert verdicts(files) == {"DELETE /api/orders": verdict, "clear": verdict}


@pytest.mark.parametrize(
    ("refusal", "export", "verdict"),
    [
        ("false", "auth", "guarded"),
        ("false", "auth(() => {})", "open"),
        ('Response.redirect("/login")', "auth(() => {})", "guarded"),
    ],
)
def test_auth_js_ignores_false_around_a_function(refusal, export, verdict):
    source = f"""import NextAuth from "next-auth";
    const {{ auth }} = NextAuth({{
      callbacks: {{ authorized: ({{ auth }}) => auth ? true : {refusal} }},
    }});
    export default {export};"""

    assert verdicts({"app/api/a/route.ts": ROUTE, "proxy.ts": source}) == {"DELETE /api/a": verdict}


def test_react_router_follows_renamed_and_re_exported_parts():
    files = {
        "app/parts.ts": f"{START}export const remove = wipe, checks = [async () => {{ {CHECK} }}];",
        "app/routes/own.tsx": 'export { checks as middleware } from "../parts";',
        "app/routes/own.a.tsx": 'import { remove as action } from "../parts";\nexport { action };',
        "app/routes/any.tsx": f"{START}export {{ wipe as action }};",
    }

    assert verdicts(files) == {"POST /own/a": "guarded", "POST /any": "open"}


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ("", "guarded"),
        ('auth: ["user", "secret:cron"]', "guarded"),
        ('auth: ["user", "publishable"]', "open"),
        ('allow: "always"', "open"),
        ('auth: Deno.env.get("MODE")', "unconfirmed"),
    ],
)
def test_with_supabase_lets_in_whoever_any_mode_does(options, verdict):
    source = f"""import {{ withSupabase }} from "npm:@supabase/server@1";
    export default {{
      fetch: withSupabase({{ {options} }}, (_, ctx) => ctx.supabaseAdmin.from("orders").delete()),
    }};"""

    assert verdicts({"supabase/functions/a/index.ts": source}) == {"/functions/v1/a": verdict}


@pytest.mark.parametrize(
    ("test", "verdict"), [('if (req.method !== "POST") return;', "guarded"), ("", "open")]
)
def test_letting_a_preflight_through_opens_only_what_a_preflight_reaches(test, verdict):
    source = f"""{START}async function signedIn(req, next) {{
      if (req.method === "OPTIONS") return next(req);
      {CHECK}
      return next(req);
    }}
    Deno.serve((req) => signedIn(req, (req) => {{ {test} wipe(); }}));"""

    assert verdicts({"server.ts": source}) == {"/": verdict}


def test_firebase_deploys_the_functions_of_an_exported_group():
    source = f"""{START}import {{ onCall }} from "firebase-functions/v2/https";
    const clear = onCall(() => wipe());
    export const orders = {{ clear }};"""

    assert verdicts({"functions/orders.ts": source}) == {"orders-clear": "open"}


@pytest.mark.parametrize(("given", "is_reported"), [("params", False), ("searchParams", True)])
def test_a_pages_path_parameter_holds_no_slash(given, is_reported):
    page = f"""import fs from "fs";
    export default async function Page(props) {{
      return <p>{{fs.readFileSync(`posts/${{(await props.{given}).slug}}`)}}</p>;
    }}"""

    found = findings_in(NEXT | {"app/[slug]/page.tsx": page}, "request-reaches-sink")

    assert any(finding.severity.value == "P0" for finding in found) == is_reported


@pytest.mark.parametrize(
    ("package", "path", "code", "label"),
    [
        (
            "astro",
            "src/actions/index.ts",
            'import { defineAction } from "astro:actions";'
            "export const server = { orders: { clear: defineAction({ handler: () => wipe() }) } };",
            "POST /_actions/orders.clear",
        ),
        (
            "@sveltejs/kit",
            "src/lib/orders.remote.ts",
            'import { command } from "$app/server"; export const clear = command(() => wipe());',
            "POST clear",
        ),
        ("expo-router", "app/orders+api.ts", "export const DELETE = wipe;", "DELETE /orders"),
        (
            "bun",
            "a.ts",
            'Bun.serve({ routes: { "/orders": { DELETE: wipe } } });',
            "DELETE /orders",
        ),
    ],
)
def test_other_ways_to_declare_an_entry_point(package, path, code, label):
    files = {"package.json": f'{{"dependencies": {{"{package}": "1"}}}}', path: START + code}

    assert verdicts(files) == {label: "open"}


def test_react_routers_config_may_name_a_module_anywhere():
    files = {
        "app/routes.ts": """import { prefix, route } from "@react-router/dev/routes";
        export default [...prefix("staff", [route("orders", "./staff/orders.tsx")])];""",
        "app/staff/orders.tsx": f"{START}export const action = wipe;",
        "app/staff/unused.tsx": f"{START}export const action = wipe;",
    }

    assert verdicts(files) == {"POST /staff/orders": "open"}
