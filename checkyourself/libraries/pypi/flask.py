"""Flask's apps, request, session and responses."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware, Model
from checkyourself.dataflow.shapes import unresolved
from checkyourself.dataflow.sources import session, setting
from checkyourself.dataflow.values import REQUEST
from checkyourself.libraries import minting, responses, routers, settings, sinks

LIBRARY = Library(
    "import flask",
    Model(
        "{,*.}{Flask,Blueprint}",
        routers.Makes("Flask"),
        "flask.Blueprint('a', 'a')",
        "gives:Router",
    ),
    Model("**.abort", responses.throw, "flask.abort(401)", "throws"),
    Model("**.redirect", responses.redirect, "flask.redirect('/login')", "gives:Response"),
    Model(
        "**.{Response,jsonify,make_response}",
        responses.respond,
        "flask.jsonify({})",
        "gives:Response",
    ),
    Model(
        "render_template", responses.render, "flask.render_template('page.html')", "gives:Response"
    ),
    Model(
        "render_template_string",
        sinks.reaching(Action.EVAL),
        "flask.render_template_string(input.text)",
        "eval text=input",
    ),
    Model(
        "send_file", sinks.reaching(Action.FILE), "flask.send_file(input.path)", "file text=input"
    ),
    Model(
        "current_app.config.get",
        settings.named,
        "flask.current_app.config.get('KEY')",
        "gives:setting",
    ),
    Attribute("request g", lambda _: REQUEST, "flask.request.args", "gives:input"),
    Attribute("session", session, "flask.session", "gives:Session"),
    Attribute(
        "current_app.config.* current_app.debug",
        setting,
        "flask.current_app.config['KEY']",
        "gives:setting",
    ),
    Attribute(
        "current_app.{db,database,mongo,session,supabase,extensions}",
        unresolved,
        "flask.current_app.db.remove(input.id)",
        "opaque",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "flask.stream_with_context", "!guard"),
    Model("flash", minting.shown, "import uuid\nflask.flash(uuid.uuid4())", "hand-over"),
)
