"""TanStack Start's server routes, and the middleware around them."""

import pytest

from tests.support.entries import verdicts

START = """import { createFileRoute } from "@tanstack/react-router";
import { createServerFileRoute } from "@tanstack/react-start/server";
import { createMiddleware, createServerFn, createStart } from "@tanstack/react-start";
import { getServerSession } from "next-auth";
import { Pool } from "pg";
const wipe = () => new Pool().query("DELETE FROM orders");
const signedIn = createMiddleware().server(async ({ next }) => {
  if (!(await getServerSession())) throw new Response("No", { status: 401 });
  return next();
});
"""


def route(name, server):
    return f'{START}export const Route = createFileRoute("{name}")({{ server: {server} }});'


@pytest.mark.parametrize(
    ("server", "verdict"),
    [
        ("{ handlers: { POST: async ({ request }) => wipe() } }", "open"),
        ("{ middleware: [signedIn], handlers: { POST: wipe } }", "guarded"),
        (
            "{ handlers: ({ createHandlers }) => createHandlers({"
            " POST: { middleware: [signedIn], handler: wipe } }) }",
            "guarded",
        ),
        (
            "{ handlers: ({ createHandlers }) => createHandlers({ POST: { handler: wipe } }) }",
            "open",
        ),
    ],
)
def test_a_server_route_runs_its_own_middleware(server, verdict):
    files = {"src/routes/api/orders.ts": route("/api/orders", server)}

    assert verdicts(files) == {"POST /api/orders": verdict}


def test_a_routes_middleware_covers_those_nested_in_it():
    files = {
        "src/routes/_staff.ts": route("/_staff", "{ middleware: [signedIn] }"),
        "src/routes/_staff/a.ts": route("/_staff/a", "{ handlers: { POST: wipe } }"),
        "src/routes/b.ts": route("/b", "{ handlers: { POST: wipe } }"),
    }

    assert verdicts(files) == {"POST /a": "guarded", "POST /b": "open"}


@pytest.mark.parametrize(
    ("option", "of_route"), [("requestMiddleware", "guarded"), ("functionMiddleware", "open")]
)
def test_the_apps_function_middleware_does_not_cover_routes(option, of_route):
    files = {
        "src/start.ts": f"{START}export default createStart(() => ({{ {option}: [signedIn] }}));",
        "src/routes/a.ts": route("/a", "{ handlers: { POST: wipe } }"),
        "src/orders.ts": f"{START}export const clear = createServerFn().handler(() => wipe());",
    }

    assert verdicts(files) == {"POST /a": of_route, "POST clear": "guarded"}


@pytest.mark.parametrize(
    ("link", "verdict"), [("", "open"), (".middleware([signedIn])", "guarded")]
)
def test_earlier_versions_chain_their_methods(link, verdict):
    chain = f'createServerFileRoute("/a"){link}.methods({{ POST: wipe }})'

    assert verdicts({"src/routes/a.ts": f"{START}export const R = {chain};"}) == {
        "POST /a": verdict
    }
