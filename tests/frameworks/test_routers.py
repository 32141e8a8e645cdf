"""Routers wherever they are made, and the doubt that is left where one cannot be followed."""

import pytest

from checkyourself.dataflow.effects import Action
from checkyourself.frameworks.catalogue import unreached
from checkyourself.model.coverage import Missing
from checkyourself.rules.handlers import coverage
from tests.support.entries import attaching_code, handlers_of, project_with, verdicts

START = """
const express = require("express"), jwt = require("jsonwebtoken");
const pool = new (require("pg").Pool)();
function auth(req, res, next) {
  try { req.user = jwt.verify(req.headers.authorization, process.env.JWT_SECRET); next(); }
  catch { res.sendStatus(401); }
}
const wipe = (req, res) => pool.query("DELETE FROM orders");
"""
SHARED = {"shared.js": f"{START}module.exports = {{ auth, wipe, express }};"}
USES = 'const { auth, wipe, express } = require("./shared");\n'


def express(code):
    return {"server.js": f"{START}const app = express();\n{code}"}


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ('app.use("/api", auth);', "guarded"),
        ('// app.use("/api", auth);', "open"),
        ('app.use("/apis", auth);', "open"),
        (r"app.use(/^\/admin/, auth);", "open"),
        (r"app.use(/^\/(?!public)/, auth);", "unconfirmed"),
        ('app.use("/ap+i", auth);', "unconfirmed"),
        ("app.use(process.env.PRIVATE_PREFIX, auth);", "unconfirmed"),
        ("app.use(`/admin/${process.env.AREA}`, auth);", "open"),
        ("app.use(process.env.LOCKED ? auth : (req, res, next) => next());", "unconfirmed"),
        ('if (process.env.NODE_ENV === "development") app.use(auth);', "open"),
        ('app.delete("/api/orders", auth);', "guarded"),
        ('app.get("/api/*", auth);', "open"),
    ],
)
def test_middleware_counts_only_where_it_is_known_to_run(code, verdict):
    files = express(f'{code}\napp.delete("/api/orders", wipe);')

    assert verdicts(files) == {"DELETE /api/orders": verdict}


def test_one_unknown_prefix_is_the_same_wherever_it_is_used():
    code = """const base = process.env.BASE_PATH;
    app.use(`${base}/admin`, auth);
    app.delete(`${base}/admin/orders`, wipe);
    app.delete(`${base}/orders`, (req, res) => wipe(req, res));"""

    assert verdicts(express(code)) == {"DELETE /admin/orders": "guarded", "DELETE /orders": "open"}


@pytest.mark.parametrize(
    ("handler", "verdict"),
    [
        ("res.sendStatus(401);", "guarded"),
        ("if (error.status === 401) return res.sendStatus(401); next(error);", "guarded"),
        ("if (error.status === 401) res.sendStatus(401); next();", "open"),
        ("if (error.code === 'expired') return res.sendStatus(401); next();", "unconfirmed"),
    ],
)
def test_an_error_handler_that_resumes_undoes_a_guard_that_passes_an_error(handler, verdict):
    code = f"""app.use(require("express-jwt").expressjwt({{ secret: process.env.JWT_SECRET }}));
    app.use((error, req, res, next) => {{ {handler} }});
    app.delete("/orders", wipe);"""

    assert verdicts(express(code)) == {"DELETE /orders": verdict}


def test_a_server_class_with_routers_and_controllers_on_objects():
    files = SHARED | {
        "server.js": f"""{USES}const Api = require("./api");
        class Server {{
          constructor() {{ this.api = new Api(); }}
          check(req, res, next) {{ auth(req, res, next); }}
          start() {{
            const app = express();
            app.use("/api", this.check.bind(this), this.api.router);
            app.delete("/cache", wipe);
          }}
        }}
        module.exports = Server;""",
        "api.js": f"""{USES}
        class Orders {{ remove(req, res) {{ this.act(req, res); }} }}
        module.exports = class Api {{
          constructor() {{ this.router = express(); this.act = wipe; this.init(); }}
          init() {{ this.router.delete("/orders", new Orders().remove.bind(this)); }}
        }};""",
    }

    assert verdicts(files) == {"DELETE /api/orders": "guarded", "DELETE /cache": "open"}


def test_each_subclass_has_a_router_of_its_own():
    code = """class Controller { router = express.Router(); }
    class Own extends Controller { constructor() { super(); this.router.use(auth); } }
    class Any extends Controller { constructor() { super(); this.router.delete("/all", wipe); } }
    app.use("/own", new Own().router);
    app.use("/any", new Any().router);"""

    assert verdicts(express(code)) == {"DELETE /any/all": "open"}


def test_a_factory_gives_each_caller_its_own_router():
    files = SHARED | {
        "make.js": f"{USES}module.exports = () => express.Router();",
        "a.js": f"""{USES}const a = require("./make")();
        a.use(auth); a.delete("/", wipe); module.exports = a;""",
        "b.js": f'{USES}const b = require("./make")(); b.delete("/", wipe); module.exports = b;',
        "server.js": f"""{USES}const app = express();
        app.use("/a", require("./a")); app.use("/b", require("./b"));""",
    }

    assert verdicts(files) == {"DELETE /a": "guarded", "DELETE /b": "open"}


def test_a_mount_that_is_not_followed_leaves_its_router_unconfirmed():
    files = SHARED | {
        "routes/orders.js": f"""{USES.replace("./", "../")}const orders = express();
        orders.delete("/", wipe); module.exports = orders;""",
        "server.js": f"""{USES}const app = express();
        for (const name of require("fs").readdirSync("routes")) app.use("/api", auth, load[name]());
        const load = {{}};""",
    }

    assert verdicts(files) == {"DELETE /": "unconfirmed"}


def test_middleware_that_another_module_adds_may_come_before_or_after():
    app = f'{USES}const {{ app }} = require("./app");\n'
    files = SHARED | {
        "app.js": f"{USES}exports.app = express();",
        "a.js": f'{app}app.use(auth); app.delete("/a", wipe);',
        "b.js": f'{app}app.delete("/b", wipe);',
    }

    assert verdicts(files) == {"DELETE /a": "guarded", "DELETE /b": "unconfirmed"}


def test_a_handler_that_is_not_found_is_still_an_entry_point():
    files = express('app.delete("/orders", require("./orders").gone);') | {"orders.js": ""}

    assert handlers_of(files)["DELETE /orders"].doing(Action.OPAQUE)


def test_routes_that_the_analysis_does_not_reach_keep_the_surface_from_passing():
    code = """app.get("/health", (req, res) => res.end());
    const other = require("restify").createServer();
    other.post("/orders", wipe);
    // other.post("/old", wipe);
    require("axios").post("/orders", { id: 1 });"""
    project = project_with(express(code))

    missing = [one for one in coverage.handlers.run(project) if isinstance(one, Missing)]

    assert len(unreached(project)) == 1
    said = [one.surface for one in missing if "1 route that could not be followed" in one.text]
    assert said == ["S04", "S05", "S09"]


@pytest.mark.parametrize(
    "code", ['app.use("/", [cors, auth]); app.delete("/a", wipe);', 'app.delete("/a", auth, wipe);']
)
def test_a_guard_is_enforced_by_the_argument_that_attaches_it(code):
    assert "auth" in attaching_code(express(code), "DELETE /a")


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ('app.use("*", check);', "guarded"),
        ('app.use("*", except("/public/*", check));', "unconfirmed"),
        ('app.use("*", some(check, (c, next) => next()));', "unconfirmed"),
    ],
)
def test_hono_combinators_and_openapi_routes(code, verdict):
    source = f"""import {{ OpenAPIHono, createRoute }} from "@hono/zod-openapi";
    import {{ except, some }} from "hono/combine";
    import {{ jwt }} from "hono/jwt";
    import {{ Pool }} from "pg";
    const app = new OpenAPIHono(), check = jwt({{ secret: process.env.JWT_SECRET }});
    {code}
    const route = createRoute({{ method: "delete", path: "/orders/{{id}}" }});
    app.openapi(route, (c) => new Pool().query("DELETE FROM orders"));"""

    assert verdicts({"app.ts": source}) == {"DELETE /orders/{id}": verdict}


def test_a_koa_router_keeps_its_middleware_to_itself():
    source = """const Router = require("@koa/router"), app = new (require("koa"))();
    const wipe = () => new (require("pg").Pool)().query("DELETE FROM orders");
    const own = new Router({ prefix: "/own" }), any = new Router();
    own.use(require("koa-jwt")({ secret: process.env.JWT_SECRET })).delete("/", wipe);
    any.prefix("/any");
    any.delete("wipe", "/", wipe);
    app.use(own.routes()).use(own.allowedMethods()).use(any.routes());"""

    assert verdicts({"app.js": source}) == {"DELETE /own": "guarded", "DELETE /any": "open"}


def test_callbacks_that_call_each_other_in_any_order_are_cut_short():
    steps = [f"step{number}" for number in range(4)]
    calls = " ".join(f"if (Math.random()) {step}(() => done());" for step in steps)
    functions = "\n".join(f"function {step}(done) {{ {calls} done(); }}" for step in steps)
    code = f'{functions}\napp.delete("/a", (req, res) => {{ step0(() => 1); wipe(); }});'

    assert handlers_of(express(code))["DELETE /a"].doing(Action.DELETE)
