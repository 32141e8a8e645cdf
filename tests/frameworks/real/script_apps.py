"""Generated Express, Hono and Fastify apps, with guards and routes in varied orders and places."""

from tests.frameworks.real.sketch import METHODS, PREFIXES, Sketch

POOL = 'const { Pool } = require("pg");\nconst pool = new Pool();'
EXPRESS = f"""const express = require("express");
{POOL}
const isKnown = (req) => req.headers["x-api-key"] === process.env.API_SECRET;
function answers(req, res, next) {{ if (!isKnown(req)) return res.status(401).end(); next(); }}
function fails(req, res, next) {{
  if (!isKnown(req)) return next(new Error("Unauthorized"));
  next();
}}
function raises(req, res, next) {{ if (!isKnown(req)) throw new Error("Unauthorized"); next(); }}
function logs(req, res, next) {{ next(); }}
const make = () => express.Router();
class Holder {{ constructor() {{ this.router = express.Router(); }} }}
const app = express();"""
HONO = f"""const {{ Hono }} = require("hono");
{POOL}
const guard = async (c, next) => {{
  if (c.req.header("x-api-key") !== process.env.API_SECRET) return c.text("no", 401);
  await next();
}};
const logs = (c, next) => next();
const make = () => new Hono();
class Part extends Hono {{}}
const app = new Hono();"""
FASTIFY = f"""const app = require("fastify")();
const lift = require("fastify-plugin");
{POOL}
const isKnown = (req) => req.headers["x-api-key"] === process.env.API_SECRET;
async function returns(req, reply) {{ if (!isKnown(req)) return reply.code(401).send(); }}
async function sends(req, reply) {{ if (!isKnown(req)) {{ await reply.code(401).send(); }} }}
async function raises(req) {{ if (!isKnown(req)) throw new Error("Unauthorized"); }}
function calls(req, reply, done) {{
  if (!isKnown(req)) return done(new Error("Unauthorized"));
  done();
}}
async function marks(req, reply) {{ if (!isKnown(req)) reply.code(401); }}
async function reads(req) {{ req.known = isKnown(req); }}
app.decorate("authenticate", returns);"""


def _path(app, table, rest):
    """A route's pattern, and URLs that stand for all of its own."""
    stem = app.pick("", *PREFIXES)
    own = f"{stem}/{table}"
    return app.pick(
        *[(own, [own])] * 3,
        (f"{own}/:id", [f"{own}/1"]),
        (stem or "/", [stem]),
        *((own + pattern, [own + url for url in urls]) for pattern, urls in rest),
    )


def _generated(seed, start, fill, *options):
    app = Sketch(seed)
    app.lines.append(start)
    fill(app, "app", *options, 0)
    app.lines.append("module.exports = app;")
    return app.finished("server.js")


def express(seed, version):
    return _generated(seed, EXPRESS, _express_router, version)


def _express_router(app, router, version, depth):
    rest = ("/*", "*") if version == 4 else ("/*rest", "/{*rest}", "{/*rest}")
    optional = "/:id?" if version == 4 else "{/:id}"
    for _ in range(app.random.randint(3, 7)):
        kind, guard = app.random.random(), app.pick("answers", "answers", "fails", "raises", "logs")
        stem, method = app.pick(*PREFIXES), app.pick(*METHODS)
        if kind < 0.2:
            place = app.pick(
                "",
                f'"{stem}", ',
                f'"{stem}/", ',
                f'"{stem.upper()}", ',
                '"/:part", ',
                f'"{stem}{app.pick(*rest)}", ',
                f'["{stem}", "/b"], ',
                r"/^\/b\b/, ",
            )
            app.lines.append(f"{router}.use({place}{app.pick(guard, f'[logs, {guard}]')});")
        elif kind < 0.32:
            pattern = app.pick(stem, stem + app.pick(*rest), app.pick(*rest), f"{stem}/:part")
            app.lines.append(f'{router}.{app.pick("all", method)}("{pattern}", {guard});')
        elif kind < 0.36 and router == "app":
            body = app.pick("res.status(401).end();", "next(error);", "res.status(401); next();")
            app.lines.append(f"app.use((error, req, res, next) => {{ {body} }});")
        elif kind < 0.56 and depth < 2:
            inner = app.name("router")
            made = app.pick("express.Router()", "make()", "new Holder().router", "express()")
            app.lines.append(f"const {inner} = {made};")
            _express_router(app, inner, version, depth + 1)
            for _ in range(app.pick(1, 1, 1, 2)):
                prefix = app.pick("/", "/:team", *PREFIXES)
                app.lines.append(
                    f'{router}.use("{prefix}", {app.pick("", "", f"{guard}, ")}{inner});'
                )
                app.mounts(router, inner, prefix.replace(":team", "1"))
        else:
            table = app.name("t")
            path, urls = _path(app, table, [(optional, ["", "/1"])])
            handler = f'(req, res) => {{ pool.query("DELETE FROM {table}"); res.end(); }}'
            app.lines.append(
                app.pick(
                    *[f'{router}.{method}("{path}", {handler});'] * 4,
                    f'{router}.{method}("{path}", {guard}, {handler});',
                    f'{router}.route("{path}").all({guard}).{method}({handler});',
                    f'{router}.route("{path}").{method}({handler}).all({guard});',
                )
            )
            app.serves(router, method, *urls)


def hono(seed):
    return _generated(seed, HONO, _hono_router)


def _hono_router(app, router, depth):
    for _ in range(app.random.randint(3, 7)):
        kind, guard = app.random.random(), app.pick("guard", "guard", "logs")
        stem, method = app.pick(*PREFIXES), app.pick(*METHODS)
        pattern = app.pick("*", "/*", stem, f"{stem}/*", f"{stem}/*", f"{stem}/:part", "/:part/*")
        if kind < 0.22:
            app.lines.append(f"{router}.use({app.pick('', *[f'{pattern!r}, '] * 5)}{guard});")
        elif kind < 0.32:
            adds = app.pick("all(", f"{method}(", f'on(["{method.upper()}", "PUT"], ')
            app.lines.append(f'{router}.{adds}"{pattern}", {guard});')
        elif kind < 0.55 and depth < 2:
            inner, base = app.name("router"), app.pick("", "", "", *PREFIXES)
            made = app.pick("new Hono()", "make()", "new Part()") + f'.basePath("{base}")' * bool(
                base
            )
            app.lines.append(f"const {inner} = {made};")
            _hono_router(app, inner, depth + 1)
            prefix = app.pick("/", "/:team", *PREFIXES)
            app.lines.append(f'{router}.route("{prefix}", {inner});')
            app.mounts(router, inner, prefix.replace(":team", "1").rstrip("/") + base)
        else:
            table = app.name("t")
            path, urls = _path(app, table, [("/:id?", ["", "/1"]), ("/*", ["", "/1", "/1/1"])])
            handler = f'(c) => {{ pool.query("DELETE FROM {table}"); return c.text(""); }}'
            app.lines.append(
                app.pick(
                    *[f'{router}.{method}("{path}", {handler});'] * 4,
                    f'{router}.{method}("{path}", {guard}, {handler});',
                    f'{router}.on("{method.upper()}", "{path}", {handler});',
                    f'{router}.all("{path}", {guard}).{method}({handler});',
                )
            )
            app.serves(router, method, *urls)


def fastify(seed):
    return _generated(seed, FASTIFY, _fastify_plugin)


def _fastify_plugin(app, plugin, depth):
    for _ in range(app.random.randint(3, 6)):
        kind, method = app.random.random(), app.pick(*METHODS)
        hook = app.pick("returns", "sends", "raises", "calls", "marks", "reads", "app.authenticate")
        stage = app.pick("onRequest", "preValidation", "preHandler")
        if kind < 0.17:
            app.lines.append(f'{plugin}.addHook("{app.pick(stage, stage, "onResponse")}", {hook});')
        elif kind < 0.47 and depth < 2:
            inner, prefix, is_lifted = app.name("plugin"), app.pick("", *PREFIXES), app.chance(0.3)
            app.lines.append(f"{plugin}.register({'lift' * is_lifted}(async ({inner}) => {{")
            _fastify_plugin(app, inner, depth + 1)
            app.lines.append(f'}}), {{ prefix: "{prefix}" }});')
            app.mounts(plugin, inner, "" if is_lifted else prefix)
        else:
            table = app.name("t")
            handler = f'async () => {{ pool.query("DELETE FROM {table}"); return ""; }}'
            own = app.pick("", "", "", f"{stage}: {hook}, ", f"{stage}: [reads, {hook}], ")
            app.lines.append(
                app.pick(
                    f'{plugin}.{method}("/{table}", {{ {own}}}, {handler});',
                    f'{plugin}.{method}("/{table}", {{ {own}handler: {handler} }});',
                    f'{plugin}.route({{ method: "{method.upper()}", url: "/{table}", '
                    f"{own}handler: {handler} }});",
                )
            )
            app.serves(plugin, method, f"/{table}")
