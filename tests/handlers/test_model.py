"""The handler model, the config's `guards`, and the coverage that is claimed."""

import pickle

import pytest

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import Source
from checkyourself.libraries.routes import covers
from checkyourself.model.coverage import Absent, Examined, Missing
from checkyourself.rules.handlers import coverage
from tests.support.projects import findings_in, project_of

REMOVE = "await prisma.order.delete({ where: { id: (await request.json()).id } });"
WRAPPED = """import { inTenant } from "@acme/platform";
import { db } from "@acme/db";
export const GET = inTenant(async () => Response.json(await BODY));"""
ROUTE = "app/api/orders/route.ts"


def observed(files, surface):
    found = coverage.handlers.run(project_of(files))
    return {type(one): one.text for one in found if one.surface == surface}


def test_steps_come_in_order_with_what_is_proven_and_where_values_come_from():
    code = f"""import {{ auth }} from "@clerk/nextjs/server";
    export async function DELETE(request) {{
      await prisma.visit.create({{ data: {{}} }});
      if (!(await auth()).userId) return new Response(null, {{ status: 401 }});
      {REMOVE}
    }}"""

    (handler,) = all_handlers(project_of({ROUTE: code}))

    before, after = handler.doing(Action.INSERT, Action.DELETE)
    assert handler.label == "DELETE /api/orders"
    assert (before.target, before.guards.signed_in) == ("visit", False)
    assert (after.target, after.guards.signed_in) == ("order", True)
    assert [taint.name for taint in after.tainted_by(Source.INPUT)] == ["body.id"]
    assert pickle.loads(pickle.dumps(handler)) == handler


@pytest.mark.parametrize(
    "export",
    [
        f"export const DELETE = inTenant(async (request) => {{ {REMOVE} }});",
        f"export async function DELETE(request) {{ await inTenant(request); {REMOVE} }}",
    ],
    ids=["wrapper", "call"],
)
def test_a_guard_named_in_the_config_is_believed(export):
    files = {ROUTE: f'import {{ inTenant }} from "@acme/platform";\n{export}'}

    assert findings_in(files, "handler-no-auth")
    assert not findings_in(files, "handler-no-auth", guards=("inTenant",))


def test_handlers_that_are_open_for_one_reason_share_a_cause():
    code = f"""import express from "express";
    const requireAuth = (request, response, next) => next();
    const app = express();
    app.use(requireAuth);
    app.delete("/a", async (request) => {{ {REMOVE} }});
    app.delete("/b", async (request) => {{ {REMOVE} }});"""

    found = findings_in({"server.js": code}, "handler-no-auth")

    assert [f.cause for f in found] == ["`requireAuth` lets every caller through."] * 2


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("/api/:path*", "/api", True),
        ("/api/:path*", "/api/a/b", True),
        ("/api/:path*", "/apis", False),
        ("/api/:path", "/api/a/b", False),
        ("/api/:path+", "/api", False),
        ("/(api|trpc)(.*)", "/trpc/a", True),
        ("/((?!api|_next).*)", "/api/a", False),
        ("/((?!api|_next).*)", "/account", True),
        (r"/((?!_next|[^?]*\.(?:html?|js(?!on))).*)", "/api/a", True),
    ],
)
def test_matcher_patterns(pattern, path, expected):
    assert covers(pattern, path) is expected


def test_coverage_counts_the_handlers():
    files = {ROUTE: "export const GET = () => null;\nexport const POST = () => null;"}

    assert observed(files, "S05") == {Examined: "2 request handlers, of which 0 check the caller"}


def test_an_unread_wrapper_leaves_auth_unknown():
    code = WRAPPED.replace("BODY", "db.order.findMany()")

    assert "GET /api/orders" in observed({ROUTE: code}, "S05")[Missing]


def test_doubt_about_a_handler_that_reaches_nothing_of_value_is_settled():
    code = WRAPPED.replace("BODY", "db.product.findMany()")
    schema = {"prisma/schema.prisma": "model Product {\n  id Int @id\n  name String\n}"}

    assert Missing not in observed({ROUTE: code} | schema, "S05")
    assert "no definition of their table" in observed({ROUTE: code}, "S05")[Missing]


@pytest.mark.parametrize(
    ("surface", "evidence"),
    [
        ("S04", "Which API the app calls"),
        ("S05", "How users sign in"),
        ("S07", "one user cannot read or change another's records"),
        ("S09", "Who might attack"),
        ("S15", "limited for each caller"),
    ],
)
def test_with_no_handler_a_surface_says_what_would_settle_it(surface, evidence):
    files = {"package.json": '{"dependencies": {"next": "15", "@prisma/client": "6"}}'}

    assert evidence in observed(files, surface)[Missing]


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"dependencies": {"@hapi/hapi": "21"}}'},
        {"package.json": '{"dependencies": {"express": "5"}}'},
        {"api.py": 'from acme import router\n\n@router.get("/a")\ndef a(): pass\n'},
    ],
    ids=["unknown framework", "no handler found", "unknown router"],
)
def test_a_server_that_is_not_followed_is_never_a_pass(files):
    assert set(observed(files, "S04")) == {Missing}


def test_a_project_with_no_server_has_no_api():
    assert set(observed({"index.js": "export const one = 1;"}, "S04")) == {Absent}
