"""Convex: any client may call an exported query, mutation or action that is not internal."""

from collections.abc import Iterator
from posixpath import splitext

from checkyourself.dataflow.effects import Opacity, Site
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    called,
    fields_in,
    holding,
    list_of,
    name_of,
    object_of,
    primary,
    text,
    wrap,
    written,
)
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    CALLABLE,
    REQUEST,
    UNKNOWN,
    External,
    Function,
    Native,
    Router,
    Value,
    Wrapped,
)
from checkyourself.frameworks import convex_database
from checkyourself.frameworks.chain import Entry, Layer, handle, unfollowed
from checkyourself.frameworks.exports import export_of, script_at, site_of
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.routing.parts import Hook, Part, Route, Style
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import expression_at, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_SERVER = Keywords("_generated/server")
_FOLDER = Regex(r"^((?:.*/)?convex/)")
_BUILDER = Regex(
    r"(?:_generated/server\.|convex/server\.|^\?)(internal)?(query|mutation|action)(?:generic)?$"
)
_CUSTOM = Regex(r"^convex-helpers/.*\.z?[cC]ustom(?:Query|Mutation|Action)$")
_REFERENCE = Regex(r"\.(?:internal|api|anyApi)\.(.+)\.(\w+)$")


def files(project: Project) -> Iterator[str]:
    roots = {_root(path) for path in project.containing(_SERVER, SCRIPT)} - {""}
    found = (p for p in project.with_suffix(*SCRIPT) if _root(p) in roots) if roots else ()
    return shipped(project, (path for path in found if "/_generated/" not in path))


def _root(path: str) -> str:
    found = _FOLDER.match(path)
    return found[1] if found else ""


def entries(project: Project, path: str) -> Iterator[Entry]:
    for name in module_at(project, path).exports:
        builders = _builders(project, path, name)
        if builders and (kind := _BUILDER.search(name_of(builders[0]).lower())) and not kind[1]:
            site, route = site_of(project, path, name), splitext(path.removeprefix(_root(path)))[0]
            function = _function(project, path, name) or UNKNOWN
            method = "GET" if kind[2] == "query" else "POST"
            last = Layer(_serve, function, site, builders[1:])
            yield Entry("Convex", method, f"{route}:{name}", site, (last,))


def unreached(project: Project) -> Iterator[Site]:
    """Exports that are defined as functions are, by a builder that could not be followed."""
    for path in files(project):
        for name in module_at(project, path).exports:
            call = _definition(project, path, name)
            options = call.parts[-1].parts if call and call.parts[-1].op is Op.OBJECT else ()
            if {"args", "handler"} <= {field.text for field in options}:
                builders = _builders(project, path, name)
                is_component = bool(builders) and name_of(builders[0]).startswith("@convex-dev")
                if not is_component and not _BUILDER.search(name_of(builders[0]).lower()):
                    yield site_of(project, path, name)


def _definition(project: Project, path: str, name: str) -> Node | None:
    module = module_at(project, path)
    node = module.exports.get(name)
    node = module.names.get(node.text) if node and node.op is Op.NAME else node
    if node and node.op is Op.LATER:
        node = expression_at(project, path, node.start, node.end)
    return node if node and node.op is Op.CALL else None


@fact
def _builders(project: Project, path: str, name: str) -> tuple[Value, ...]:
    """Convex's own builder, and then each customisation of it, such as one that checks the user."""
    call = _definition(project, path, name)
    if call is None:
        return ()
    builder, added = program_of(project).start(path).evaluate(call.parts[0]), list[Value]()
    if isinstance(builder, Function):  # The project's own function calls the builder.
        builder = export_of(project, path, name) or UNKNOWN
    while _CUSTOM.search(name_of(builder)) and arguments_of(builder):
        if isinstance(builder, Wrapped):
            added.insert(0, builder.function)
            builder = builder.options[-1]
        else:
            builder, *more = arguments_of(builder)
            added[:0] = more
    return builder, *added


def _function(project: Project, path: str, name: str) -> Value | None:
    """What a builder has made. A customised one is only given the definition."""
    call = _definition(project, path, name)
    if call is None or not _builders(project, path, name)[1:]:
        return export_of(project, path, name)
    given = program_of(project).start(path).evaluate(call.parts[-1])
    return wrap(name, given) if isinstance(given, CALLABLE) else called(name, (given,))


def _handler(function: Value) -> tuple[Value, Value]:
    """A function's handler, and the validators of its arguments."""
    if isinstance(function, Wrapped):
        return function.function, UNKNOWN
    options = primary(arguments_of(function)[-1]) if arguments_of(function) else UNKNOWN
    declared = options.field("args") or UNKNOWN
    if name_of(declared).endswith(".object") and arguments_of(declared):
        declared = arguments_of(declared)[0]
    return options.field("handler") or UNKNOWN, declared


def _serve(interp: Interpreter, layer: Layer) -> Value:
    declared = fields_in(_handler(layer.function)[1])
    given = tuple((key, request_value(f"body.{key}", _source(one))) for key, one in declared)
    return _run(interp, layer, object_of(given) if given else request_value("body"))


def _validator(value: Value) -> Value:
    is_optional = name_of(value).endswith(".optional") and arguments_of(value)
    return arguments_of(value)[0] if is_optional else value


def _source(validator: Value) -> Source:
    is_text = name_of(_validator(validator)).endswith((".string", ".any"))
    return Source.INPUT if is_text else Source.TYPED


def _run(interp: Interpreter, layer: Layer, arguments: Value) -> Value:
    handler, declared = _handler(layer.function)
    tables = tuple(
        list_of((interp.member(arguments, key), arguments_of(kind)[0]))
        for key, kind in ((key, _validator(one)) for key, one in fields_in(declared))
        if name_of(kind).endswith(".id") and arguments_of(kind)
    )
    context: Value = _context(layer.site.path, list_of(tables))
    for custom in layer.arguments:
        is_plain = isinstance(custom, Wrapped)  # `customCtx` gives just what is added.
        function = custom.function if isinstance(custom, Wrapped) else custom.field("input")
        added = (
            primary(interp.call(function, (context, arguments), layer.site))
            if function
            else UNKNOWN
        )
        own = fields_in(added if is_plain else added.field("ctx"))
        context = holding(REQUEST, (*own, *fields_in(context)))
    run = handle if isinstance(handler, CALLABLE) else unfollowed
    return run(interp, Layer(run, handler, layer.site, (context, arguments)))


def _context(path: str, tables: Value) -> Value:
    root = text(_root(path))
    run, schedule = Native("run", _call, (root,)), Native("schedule", _call, (root,))
    return holding(
        REQUEST,
        (
            ("db", convex_database.database(tables)),
            ("auth", External("convex.auth", package="convex")),
            ("storage", External("convex.storage", package="convex")),
            ("scheduler", object_of((("runAfter", schedule), ("runAt", schedule)))),
            *((name, run) for name in ("runQuery", "runMutation", "runAction")),
        ),
    )


def _call(call: Call, root: Value) -> Value:
    """`ctx.runMutation(internal.orders.pay, args)` runs that function."""
    interp, position = call.interp, int(call.name == "schedule")
    found = _REFERENCE.search(name_of(call.argument(position)))
    path = found and script_at(interp.project, written(root) + found[1].replace(".", "/"))
    function = _function(interp.project, path, found[2]) if found and path else None
    if not found or not path or function is None:
        interp.record_opaque(
            Opacity.UNRESOLVED, call.site.name, call.site, call.argument(position + 1).taints
        )
        return UNKNOWN
    if call.site[:3] in (site[:3] for site in interp.trail) or _is_running(interp, function):
        return UNKNOWN
    before = interp.guards
    layer = Layer(_serve, function, call.site, _builders(interp.project, path, found[2])[1:])
    value = _run(interp, layer, call.argument(position + 1))
    if position:  # It runs later, so its refusals stop nothing here.
        interp.guards, interp.alive = before, True
    return value


def _is_running(interp: Interpreter, function: Value) -> bool:
    handler = _handler(function)[0]
    return isinstance(handler, Function) and any(
        call.span == handler.closure.site[:3] for call in interp.stack
    )


def parts(call: Call, router: Router) -> Iterator[Part]:
    """The HTTP actions of `httpRouter`."""
    if call.name == "route":
        path = paths.path_of(call.option("path", "pathPrefix"), call.site)
        handler = call.option("handler") or UNKNOWN
        handler = handler.function if isinstance(handler, Wrapped) else handler
        yield Route(path, written(call.option("method")), (), handler, call.site)


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    yield Layer(handle, route.handler, route.site, (_context(router.home, list_of(())), REQUEST))


STYLE = Style(parts, layers)
