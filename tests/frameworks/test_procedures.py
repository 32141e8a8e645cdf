"""Entry points that are called by name: procedures, Convex functions, resolvers and events."""

import pytest

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import Source
from checkyourself.frameworks.catalogue import unreached
from tests.support.entries import asked_for, attaching_code, handlers_of, project_with, verdicts

DATABASE = """import { Pool } from "pg";
import jwt from "jsonwebtoken";
import { getServerSession } from "next-auth";
const wipe = () => new Pool().query("DELETE FROM orders");
"""
TRPC = f"""{DATABASE}import {{ initTRPC, TRPCError }} from "@trpc/server";
const t = initTRPC.create();
const member = t.procedure.use(({{ ctx, next }}) => {{
  if (!ctx.who) throw new TRPCError({{ code: "UNAUTHORIZED" }});
  return next();
}});
"""


@pytest.mark.parametrize(
    ("who", "verdict"),
    [
        ("(await getServerSession())?.user", "guarded"),
        ('req.headers.get("x-user")', "open"),
        ('await require("@acme/people").find(req)', "unconfirmed"),
    ],
)
def test_a_context_holds_what_its_factory_gives(who, verdict):
    files = {
        "api.ts": f"{TRPC}export const api = t.router({{ wipe: member.mutation(wipe) }});",
        "serve.ts": f"""{DATABASE}
        import {{ fetchRequestHandler }} from "@trpc/server/adapters/fetch";
        export function serve(req) {{
          const createContext = async () => ({{ who: {who} }});
          return fetchRequestHandler({{ req, createContext }});
        }}""",
    }

    assert verdicts(files) == {"POST api.wipe": verdict}


def test_procedures_in_a_factory_and_behind_the_servers_middleware():
    files = {
        "api.ts": f"{TRPC}const make = () => t.router({{ wipe: t.procedure.mutation(wipe) }});",
        "serve.ts": """import express from "express";
        import { expressjwt } from "express-jwt";
        import { createExpressMiddleware } from "@trpc/server/adapters/express";
        express().use("/trpc", expressjwt({}), createExpressMiddleware({}));""",
    }

    assert verdicts(files) == {"POST make.wipe": "guarded"}


def test_a_procedure_on_a_builder_that_is_not_found_is_counted():
    files = {
        "base.ts": TRPC,
        "api.ts": 'import { own } from "./base";\nown.input(1).query(() => 1);',
    }

    assert len(unreached(project_with(files))) == 1


def test_an_orpc_router_puts_its_middleware_before_procedures_from_elsewhere():
    files = {
        "orders.ts": f"""{DATABASE}import {{ os }} from "@orpc/server";
        export const own = os.handler(wipe), any = os.handler(() => wipe());""",
        "api.ts": f"""{DATABASE}import {{ os, ORPCError }} from "@orpc/server";
        import {{ RPCHandler }} from "@orpc/server/fetch";
        import {{ any, own }} from "./orders";
        const signedIn = os.use(async ({{ context, next }}) => {{
          if (!(await context.identify())) throw new ORPCError("UNAUTHORIZED");
          return next();
        }});
        const handler = new RPCHandler({{ any, mine: signedIn.router({{ own }}) }});
        export const serve = (request) =>
          handler.handle(request, {{ context: {{ identify: () => getServerSession() }} }});""",
    }

    assert verdicts(files) == {"POST own": "guarded", "POST any": "open"}


def test_an_action_clients_middleware_reads_the_actions_metadata():
    files = {
        "actions.ts": f""""use server";
        {DATABASE}import {{ createSafeActionClient }} from "next-safe-action";
        const client = createSafeActionClient().use(async ({{ next, metadata }}) => {{
          if (metadata.role && (await getServerSession())?.user.role !== metadata.role)
            throw Error();
          return next();
        }});
        export const own = client.metadata({{ role: "admin" }}).action(wipe);
        export const any = client.metadata({{ role: null }}).action(wipe);"""
    }

    assert verdicts(files) == {"own": "guarded", "any": "open"}
    assert "admin" in asked_for(files, "own")
    assert any(code.startswith("use(") for code in attaching_code(files, "own"))


CONVEX = {
    "convex/orders.ts": """
    import { customCtx, customMutation } from "convex-helpers/server/customFunctions";
    import { v } from "convex/values";
    import { internal } from "./_generated/api";
    import { action, internalMutation, mutation, query } from "./_generated/server";
    const signedIn = customMutation(mutation, customCtx(async (ctx) => {
      const user = await ctx.auth.getUserIdentity();
      if (!user) throw new Error("Unauthenticated");
      return { user };
    }));
    const args = { id: v.id("orders") };
    export const hidden = internalMutation({ args, handler: (ctx, { id }) => ctx.db.delete(id) });
    export const own = signedIn({ args, handler: (ctx, { id }) => ctx.db.delete(id) });
    export const any = action({
      args,
      handler: (ctx, given) => ctx.runMutation(internal.orders.hidden, given),
    });
    export const mine = query(async (ctx) => {
      const { subject } = await ctx.auth.getUserIdentity();
      return ctx.db.query("orders").withIndex("by_user", (q) => q.eq("userId", subject)).collect();
    });""",
    "convex/http.ts": """
    import { httpRouter } from "convex/server";
    import { internal } from "./_generated/api";
    import { httpAction } from "./_generated/server";
    const http = httpRouter();
    const handler = httpAction(async (ctx, request) => {
      await ctx.runMutation(internal.orders.hidden, await request.json());
    });
    http.route({ path: "/hook", method: "POST", handler });
    export default http;""",
}


def test_convex_functions_are_public_unless_internal():
    handlers = handlers_of(CONVEX)

    assert verdicts(CONVEX) == {
        "POST orders:own": "guarded",
        "POST orders:any": "open",
        "POST /hook": "open",
    }
    assert handlers["POST orders:any"].doing(Action.DELETE)[0].target == "orders"
    assert handlers["GET orders:mine"].doing(Action.READ)[0].tainted_by(Source.SESSION)
    assert unreached(project_with(CONVEX)) == []


def test_socket_events_are_behind_their_namespace_and_their_connection():
    source = f"""{DATABASE}import {{ Server }} from "socket.io";
    const io = new Server();
    io.of("/staff").use((socket, next) => {{
      try {{ jwt.verify(socket.handshake.auth.token, process.env.JWT_SECRET); next(); }}
      catch {{ next(new Error("Unauthorized")); }}
    }}).on("connection", (socket) => socket.on("wipe", wipe));
    io.on("connection", async (socket) => {{
      socket.on("any", (id) => new Pool().query(`DELETE FROM orders WHERE id = ${{id}}`));
      socket.on("disconnect", wipe);
      if (!(await getServerSession())) socket.disconnect();
      socket.on("own", wipe);
    }});"""
    files = {"live.ts": source}

    assert verdicts(files) == {"/staff/wipe": "guarded", "any": "open", "own": "guarded"}
    assert any(effect.tainted_by(Source.INPUT) for effect in handlers_of(files)["any"].effects)


@pytest.mark.parametrize(
    ("options", "verdict"), [("port: 1", "open"), ("noServer: true", "unconfirmed")]
)
def test_a_websocket_server_may_be_checked_as_it_upgrades(options, verdict):
    source = f"""{DATABASE}import {{ WebSocketServer }} from "ws";
    new WebSocketServer({{ {options} }}).on("connection", (ws) => ws.on("message", wipe));"""

    assert verdicts({"live.ts": source}) == {"message": verdict}


PYTHON = 'import os, jwt, psycopg\ndef wipe(): psycopg.connect().execute("DELETE FROM orders")\n'
VERIFY = 'jwt.decode(auth["token"], os.environ["JWT_SECRET"], algorithms=["HS256"])'


@pytest.mark.parametrize(("connect", "verdict"), [(VERIFY, "guarded"), ("pass", "open")])
def test_python_socket_events_are_behind_connect(connect, verdict):
    source = f"""{PYTHON}import socketio
sio = socketio.AsyncServer()
@sio.on("clear")
def clear(sid, data): wipe()
@sio.event
def connect(sid, environ, auth): {connect}"""

    assert verdicts({"live.py": source}) == {"clear": verdict}


@pytest.mark.parametrize(
    ("more", "verdict"), [("", "open"), ("applyMiddleware(rules);", "unconfirmed")]
)
def test_resolvers_in_a_map_and_in_a_schema_built_in_code(more, verdict):
    source = f"""{DATABASE}import {{ ApolloServer }} from "apollo-server";
    import {{ applyMiddleware }} from "graphql-middleware";
    const Mutation = {{
      any: wipe,
      own(_, args, {{ who }}) {{ if (!who) throw Error(); wipe(); }},
    }};
    builder.mutationField("built", (t) => t.field({{ resolve: () => wipe() }}));
    const context = async () => ({{ who: await getServerSession() }});
    new ApolloServer({{ resolvers: {{ Mutation }}, context }});
    {more}"""

    assert verdicts({"schema.ts": source}) == {
        "POST Mutation.any": verdict,
        "POST Mutation.built": verdict,
        "POST Mutation.own": "guarded",
    }


def test_resolvers_in_python():
    source = f"""{PYTHON}import ariadne, graphene, strawberry
class SignedIn(strawberry.BasePermission):
    def has_permission(self, source, info): return info.context.user.is_authenticated
@strawberry.type
class Mutation:
    @strawberry.mutation(permission_classes=[SignedIn])
    def own(self): wipe()
    @strawberry.mutation
    def any(self, id: str): wipe()
class Clear(graphene.Mutation):
    def mutate(root, info, id):
        if info.context.user.is_authenticated: wipe()
mutation = ariadne.MutationType()
@mutation.field("purge")
def purge(_, info): wipe()"""

    assert verdicts({"schema.py": source}) == {
        "POST Mutation.own": "guarded",
        "POST Mutation.any": "open",
        "POST Mutation.Clear": "guarded",
        "POST Mutation.purge": "open",
    }


def test_convex_auth_gives_the_caller():
    source = """import { convexAuth } from "@convex-dev/auth/server";
    import { mutation } from "./_generated/server";
    const { auth } = convexAuth({ providers: [] });
    export const leave = mutation(async (ctx) => {
      const id = await auth.getUserId(ctx);
      if (id) await ctx.db.delete(id);
    });"""

    assert verdicts({"convex/users.ts": source}) == {"POST users:leave": "guarded"}
